//! Hugging Face's `config.json`.

use waferc_collectives::training::read_config;

use crate::published::model;

const LLAMA: &str = include_str!("../../../../examples/training/llama-3-8b.json");

#[test]
fn the_parameters_are_those_that_transformers_builds() {
    let counts = [
        ("llama-3-70b", 70_553_706_496.0, 70.6),
        ("mixtral-8x7b", 46_702_792_704.0, 12.9),
        ("deepseek-v3", 671_026_404_352.0, 37.6),
        ("qwen3-235b-a22b", 235_093_634_560.0, 22.2),
    ];
    for (name, parameters, active) in counts {
        let model = model(name, 1, 4096);
        assert!((model.parameters() / parameters - 1.0).abs() < 1e-6, "{name}: {}", model.parameters());
        assert!((model.active_parameters() / 1e9 - active).abs() < 0.06, "{name}: {}", model.active_parameters());
    }
    let gpt2 = r#"{"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "n_inner": null,
        "n_positions": 1024, "vocab_size": 50257, "activation_function": "gelu_new"}"#;
    assert!((read_config(gpt2.as_bytes(), 1).unwrap().parameters() / 124_439_808.0 - 1.0).abs() < 1e-3);
}

#[test]
fn a_window_shortens_attention_and_a_wrapper_changes_nothing() {
    let flops = |text: &str| {
        let mut model = read_config(text.as_bytes(), 1).unwrap();
        model.sequence = 8192;
        model.flops()
    };
    let windowed = LLAMA.replace('{', r#"{"sliding_window": 4096,"#);
    // A token sees 3,072 keys on average, in place of 4,096.
    assert_eq!(flops(LLAMA) - flops(&windowed), 3.0 * 32.0 * 4.0 * 1024.0 * 4096.0);
    let same = [
        windowed.replace('{', r#"{"use_sliding_window": false,"#),
        format!(r#"{{"vision_config": {{"hidden_size": 64}}, "text_config": {LLAMA}}}"#),
        format!("\u{feff}{}", LLAMA.replace('\n', "\r\n").replace("4096", "4096.0")),
    ];
    same.iter().for_each(|text| assert_eq!(flops(text), flops(LLAMA), "{text}"));
}

#[test]
fn what_is_wrong_or_not_modelled_is_named() {
    let with = |keys: &str| LLAMA.replace('{', &format!("{{{keys},"));
    let cases = [
        (LLAMA.replace("4096,", "4096"), Some(5), "no JSON"),
        (LLAMA.replace("4096", "-1"), Some(4), "`hidden_size` is -1"),
        (LLAMA.replace("\"intermediate", "\"other"), None, "no `intermediate_size`"),
        (LLAMA.replace(": 8,", ": 5,"), Some(7), "does not divide"),
        (with(r#""mamba_d_state": 16"#), Some(1), "state-space"),
        (with(r#""layer_types": ["linear_attention"]"#), Some(1), "linear_attention"),
        (with(r#""num_local_experts": 8"#), None, "no `num_experts_per_tok`"),
        (with(r#""total_experts": 8"#), Some(1), "`total_experts`"),
        ("[]".into(), None, "no JSON object"),
    ];
    for (text, line, words) in cases {
        let fault = read_config(text.as_bytes(), 1).unwrap_err();
        assert!(fault.line == line && fault.cause.contains(words), "{fault:?}");
    }
}
