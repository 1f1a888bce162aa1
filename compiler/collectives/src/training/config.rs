//! Hugging Face's `config.json`. A model is read from its keys, under each of the names that families give them.

use serde_json::{Map, Value};

use super::model::{Activation, Latent, MOST_COUNT, MOST_EXPERTS, MOST_HIDDEN, MOST_LAYERS, Shape, Transformer};
use crate::{Fault, Result, decode};

const REMEDY: &str = "give the config.json of a decoder-only transformer, as Hugging Face saves it";
/// Parts of keys that stand for layers which are not modelled.
const FOREIGN: [(&str, &str); 12] = [
    ("conv_L_cache", "convolution layers"),
    ("zero_expert", "experts that compute nothing"),
    ("mamba", "state-space layers"),
    ("ssm_", "state-space layers"),
    ("state_size", "state-space layers"),
    ("hybrid_", "layers of several kinds"),
    ("block_configs", "layers of several kinds"),
    ("per_layer", "layers of several kinds"),
    ("linear_key", "linear attention"),
    ("linear_attn", "linear attention"),
    ("lru_width", "recurrent layers"),
    ("encoder_layers", "an encoder"),
];
/// The families whose parameters have been held against those that `transformers` builds. A saved file leaves out
/// `tie_word_embeddings` where it has its family's default, which is true for the first list.
const TIED: &str = "bloom cohere cohere2 ernie4_5_moe falcon gemma gemma2 gemma3_text gpt2 gpt_bigcode gpt_neo mpt opt \
                    smollm3 starcoder2";
const UNTIED: &str = "apertus arcee deepseek_v3 exaone4 glm4 glm4_moe gpt_neox gpt_oss gptj granite granitemoe llama \
                      llama4_text minimax_m2 mistral mixtral olmo olmo2 olmoe persimmon phi phi3 phimoe qwen2 \
                      qwen2_moe qwen3 qwen3_moe seed_oss stablelm";
const EXPERTS: [&str; 4] = ["n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts"];

struct Config<'a> {
    text: &'a str,
    keys: &'a Map<String, Value>,
}

impl Config<'_> {
    /// The first of these keys that has a value.
    fn find<'k>(&self, names: &[&'k str]) -> Option<(&'k str, &Value)> {
        names.iter().find_map(|&name| Some((name, self.keys.get(name).filter(|value| !value.is_null())?)))
    }

    fn fault(&self, key: &str, cause: impl std::fmt::Display) -> Fault {
        let line = self.text.lines().position(|line| line.contains(&format!("\"{key}\"")));
        Fault { line: line.map(|line| line + 1), ..Fault::new(format!("`{key:.60}` {cause}"), REMEDY) }
    }

    fn number(&self, names: &[&str], range: std::ops::RangeInclusive<usize>) -> Result<Option<usize>> {
        let Some((key, value)) = self.find(names) else { return Ok(None) };
        let number =
            value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|it| it.fract() == 0.0 && *it >= 0.0);
        let wrong = || {
            self.fault(
                key,
                format!(
                    "is {:.40}, and must be a whole number from {} to {}",
                    value.to_string(),
                    range.start(),
                    range.end()
                ),
            )
        };
        number.map(|it| it as usize).filter(|it| range.contains(it)).map(Some).ok_or_else(wrong)
    }

    fn size(&self, names: &[&str]) -> Result<Option<usize>> {
        self.number(names, 1..=MOST_COUNT)
    }

    /// A count that is 0 if it is not given.
    fn count(&self, names: &[&str]) -> Result<usize> {
        Ok(self.number(names, 0..=MOST_COUNT)?.unwrap_or(0))
    }

    fn required(&self, names: &[&str], most: usize) -> Result<usize> {
        let remedy = format!("add it, or {REMEDY}");
        self.number(names, 1..=most)?.ok_or_else(|| Fault::new(format!("this has no `{}`", names[0]), remedy))
    }

    fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.find(&[name])
            .map(|(_, value)| value.as_bool().ok_or_else(|| self.fault(name, "must be true or false")))
            .transpose()
    }

    fn word(&self, names: &[&str]) -> String {
        self.find(names).and_then(|(_, value)| value.as_str()).unwrap_or_default().to_lowercase()
    }

    fn list(&self, name: &str) -> Option<&Vec<Value>> {
        self.keys.get(name)?.as_array()
    }

    fn refuse_foreign(&self) -> Result<()> {
        for (key, value) in self.keys.iter().filter(|(_, value)| !value.is_null() && **value != 0 && **value != false) {
            let layers = FOREIGN.iter().find(|(part, _)| key.contains(part)).map(|it| it.1);
            if let Some(layers) = layers.or((key == "is_encoder_decoder" && *value == true).then_some("an encoder")) {
                return Err(self.fault(
                    key,
                    format!("says that the model has {layers}, and only attention and MLPs of one kind are modelled"),
                ));
            }
        }
        let is_known =
            |kind: &&Value| ["full_attention", "sliding_attention", "chunked_attention"].iter().any(|it| **kind == *it);
        match self.list("layer_types").and_then(|kinds| kinds.iter().find(|kind| !is_known(kind))) {
            Some(kind) => {
                Err(self.fault("layer_types", format!("has {:.40}, which is not modelled", kind.to_string())))
            }
            None => Ok(()),
        }
    }

    /// A model with RMS norms gates its MLP, unless it squares its activation.
    fn activation(&self) -> Activation {
        let name = self.word(&["hidden_activation", "hidden_act", "activation_function", "activation"]);
        let has_rms_norm = self.keys.contains_key("rms_norm_eps");
        match &name[..] {
            "silu" | "swish" | "swiglu" => Activation::SwiGlu,
            "relu2" | "squared_relu" | "xielu" => Activation::SquaredRelu,
            "" if has_rms_norm || self.keys.contains_key("num_key_value_heads") => Activation::SwiGlu,
            _ if has_rms_norm || name.ends_with("glu") => Activation::GeGlu,
            _ => Activation::Plain,
        }
    }

    fn attention(&self, hidden: usize, heads: usize, shape: &mut Shape) -> Result<()> {
        if let Some(kv_rank) = self.size(&["kv_lora_rank"])? {
            let rotary_width = self.required(&["qk_rope_head_dim"], MOST_HIDDEN)?;
            shape.key_width = rotary_width + self.required(&["qk_nope_head_dim"], MOST_HIDDEN)?;
            shape.value_width = self.required(&["v_head_dim"], MOST_HIDDEN)?;
            let query_rank = Some(self.count(&["q_lora_rank"])?).filter(|&rank| rank > 0);
            shape.latent = Some(Latent { query_rank, kv_rank, rotary_width });
            return Ok(());
        }
        let names = ["num_key_value_heads", "num_kv_heads", "n_head_kv", "multi_query_group_num"];
        let has_one = self.flag("multi_query")? == Some(true) && self.flag("new_decoder_architecture")? != Some(true);
        shape.kv_heads = if has_one { 1 } else { self.size(&names)?.unwrap_or(heads) };
        if !heads.is_multiple_of(shape.kv_heads) {
            return Err(
                self.fault(self.find(&names).map_or(names[0], |it| it.0), format!("does not divide the {heads} heads"))
            );
        }
        shape.key_width = self.size(&["head_dim", "kv_channels"])?.unwrap_or(hidden / heads);
        shape.value_width = self.size(&["v_head_dim"])?.unwrap_or(shape.key_width);
        Ok(())
    }

    fn windows(&self, layers: usize, shape: &mut Shape) -> Result<()> {
        shape.window = self.count(&["sliding_window", "attention_chunk_size"])?;
        let (period, first) =
            (self.size(&["sliding_window_pattern"]).unwrap_or(None), self.count(&["max_window_layers"])?);
        let is_used = shape.window > 0 && self.flag("use_sliding_window")? != Some(false);
        let is_windowed = |at: usize| match self.list("layer_types") {
            Some(kinds) => kinds.get(at).is_some_and(|kind| *kind != "full_attention"),
            None => at >= first && period.is_none_or(|period| !(at + 1).is_multiple_of(period)),
        };
        shape.windowed = (0..layers).map(|at| is_used && is_windowed(at)).collect();
        Ok(())
    }

    fn sparse_layers(&self, layers: usize) -> Result<Vec<bool>> {
        let first = self.count(&["first_k_dense_replace", "moe_layer_start_index", "num_dense_layers"])?;
        let step = self.size(&["decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"])?.unwrap_or(1);
        let marks = self.list("moe_layer_freq").or(self.list("mlp_layer_types"));
        let period = if marks.is_some() { 1 } else { self.size(&["moe_layer_freq"])?.unwrap_or(1) };
        let lists = |name: &str, at: usize| self.list(name).map(|layers| layers.iter().any(|layer| *layer == at));
        let is_sparse = |at: usize| {
            let is_regular = at >= first && (at + 1).is_multiple_of(step) && at.is_multiple_of(period);
            let marked = marks.map(|marks| marks.get(at).is_some_and(|mark| *mark != 0 && *mark != "dense"));
            marked.or(lists("moe_layers", at)).unwrap_or(is_regular) && lists("mlp_only_layers", at) != Some(true)
        };
        Ok((0..layers).map(is_sparse).collect())
    }

    fn experts(&self, model: &mut Transformer, shape: &mut Shape) -> Result<()> {
        let Some(experts) = self.number(&EXPERTS, 0..=MOST_EXPERTS)? else {
            let is_of_experts = |key: &str| key.contains("experts") || key == "ffn_config";
            let stray = self.keys.iter().find(|(key, value)| is_of_experts(key) && !value.is_null());
            return stray.map_or(Ok(()), |(key, _)| {
                Err(self.fault(key, "is of experts, but no `num_local_experts` counts them"))
            });
        };
        let sparse = self.sparse_layers(model.layers)?;
        if experts <= 1 || !sparse.contains(&true) {
            return Ok(());
        }
        (model.experts, shape.sparse) = (experts, sparse);
        model.active_experts = self.required(
            &["num_experts_per_tok", "num_experts_per_token", "experts_per_token", "moe_topk", "moe_k"],
            experts,
        )?;
        shape.expert_width =
            self.size(&["moe_intermediate_size", "expert_ffn_hidden_size"])?.unwrap_or(shape.mlp_width);
        let mut shared = self.count(&["n_shared_experts", "num_shared_experts", "moe_num_shared_experts"])?;
        // A file that gives the dense layers' width this name has one shared expert, and no key for it.
        if let Some(width) = self.size(&["intermediate_size_mlp"])? {
            (shape.mlp_width, shared) = (width, 1);
        }
        let width = self.number(&["shared_expert_intermediate_size", "shared_intermediate_size"], 0..=MOST_COUNT)?;
        shape.shared_width = width.unwrap_or(shared * shape.expert_width);
        let groups = [self.size(&["n_group"])?.unwrap_or(1), self.size(&["topk_group"])?.unwrap_or(1)];
        if self.word(&["topk_method"]) != "greedy" && groups[0] > groups[1] {
            if !experts.is_multiple_of(groups[0]) || experts / groups[0] * groups[1] < model.active_experts {
                return Err(self.fault(
                    "n_group",
                    "does not cut the experts into equal groups that leave a token enough to choose from",
                ));
            }
            shape.groups = groups;
        }
        Ok(())
    }

    fn model(&self, batch: usize) -> Result<Transformer> {
        self.refuse_foreign()?;
        let hidden = self.required(&["hidden_size", "n_embd", "n_embed", "d_model"], MOST_HIDDEN)?;
        let layers = self.required(&["num_hidden_layers", "n_layer", "n_layers", "num_layers"], MOST_LAYERS)?;
        let heads = self.required(&["num_attention_heads", "n_head", "n_heads", "num_heads"], hidden)?;
        let mut model = Transformer::new(layers, hidden, heads, batch);
        model.vocabulary = self.required(&["vocab_size", "padded_vocab_size"], MOST_COUNT)?;
        let (mut shape, family) = (model.shape(), self.word(&["model_type"]));
        shape.activation = self.activation();
        let widths = ["intermediate_size", "ffn_hidden_size", "n_inner", "ffn_dim"];
        shape.mlp_width = match shape.branches() > 1.0 {
            true => self.required(&widths, MOST_COUNT)?,
            false => self.size(&widths)?.unwrap_or(4 * hidden),
        };
        self.attention(hidden, heads, &mut shape)?;
        self.windows(layers, &mut shape)?;
        self.experts(&mut model, &mut shape)?;
        shape.prediction_layers = self.number(&["num_nextn_predict_layers", "num_mtp_layers"], 0..=16)?.unwrap_or(0);
        let [is_tied, is_untied] = [TIED, UNTIED].map(|names| names.split(' ').any(|name| name == family));
        shape.is_tied = self.flag("tie_word_embeddings")?.unwrap_or(is_tied);
        if !is_tied && !is_untied {
            let name = family.escape_debug().to_string();
            model.notes.push(format!(
                "the `model_type` `{name:.40}` is read by the keys of other families: check the number of parameters"
            ));
        }
        shape.has_rms_norm = self.keys.contains_key("rms_norm_eps");
        let is_relative = self.keys.keys().any(|key| ["rope", "rotary", "alibi"].iter().any(|part| key.contains(part)));
        if !is_relative && shape.branches() == 1.0 {
            shape.positions = self.count(&["n_positions", "max_position_embeddings"])?;
        }
        model.notes.extend(
            self.keys
                .contains_key("index_topk")
                .then(|| "sparse attention is taken to be dense, without its indexer".into()),
        );
        Ok(Transformer { shape: Some(shape), ..model })
    }
}

/// Reads a model, which will be trained on `batch` sequences an iteration.
pub fn read_config(bytes: &[u8], batch: usize) -> Result<Transformer> {
    let text = decode(bytes, REMEDY)?;
    // Python writes these two words, which JSON lacks.
    let top: Value =
        serde_json::from_str(&text.replace("Infinity", "1e300   ").replace(": NaN", ": 0.0")).map_err(|error| {
            let message = error.to_string();
            let cause = format!("this is no JSON: {}", message.split(" at line ").next().unwrap_or_default());
            Fault { column: Some(error.column().max(1)), ..Fault::new(cause, REMEDY).at(error.line().max(1)) }
        })?;
    let top = top.as_object().ok_or_else(|| Fault::new("this is no JSON object", REMEDY))?;
    let inner = ["text_config", "language_config", "llm_config"]
        .into_iter()
        .find_map(|key| Some((key, top.get(key)?.as_object()?)));
    let Some((key, keys)) = inner else { return Config { text: &text, keys: top }.model(batch) };
    let mut keys = keys.clone();
    if let Some(is_tied) = top.get("tie_word_embeddings") {
        keys.entry("tie_word_embeddings").or_insert_with(|| is_tied.clone());
    }
    let mut model = Config { text: &text, keys: &keys }.model(batch)?;
    model.notes.push(format!("only the language model, under `{key}`, is planned"));
    Ok(model)
}
