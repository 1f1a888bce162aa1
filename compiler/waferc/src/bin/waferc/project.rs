//! `waferc.toml`: the default options of a project.
//!
//! Its keys are the options' own names, and its values go through their own parsers.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use waferc::{Diagnostic, Error};

use crate::mapping::MappingArgs;

const NAME: &str = "waferc.toml";
const VERSION: &str = "1";
const REMEDY: &str =
    "a project file has `version = 1`, and options under [mapping] or a command's name: see docs/usage.md";
/// These options take a built-in name, or else a path.
const NAMES_OR_PATHS: [&str; 2] = ["target", "topology"];

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectArgs {
    /// Take default options from this file [default: waferc.toml, here or in a folder above]
    #[arg(long, global = true, value_name = "FILE")]
    project: Option<PathBuf>,
    /// Take none
    #[arg(long, global = true, conflicts_with = "project")]
    no_project: bool,
}

/// What a project file adds to a command.
#[derive(Default)]
pub struct Defaults {
    pub file: Option<PathBuf>,
    pub words: Vec<OsString>,
}

/// One line of the file.
struct Setting {
    /// The command's names; none for `[mapping]`.
    table: Vec<String>,
    id: String,
    words: Vec<OsString>,
}

/// `given` is the command line, as far as it can be read without them. What it says, or rules out, gets no default.
pub fn defaults(root: &Command, given: &ArgMatches) -> Result<Defaults, Error> {
    let (mut command, mut given, mut names) = (root, given, Vec::new());
    while let Some((name, inner)) = given.subcommand() {
        (command, given) = (command.find_subcommand(name).expect("it has been matched"), inner);
        names.push(name);
    }
    let is_given = |arg: &Arg| {
        given.try_contains_id(arg.get_id().as_str()).is_ok_and(|it| it)
            && given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let named = given.try_get_one::<PathBuf>("project").ok().flatten().cloned();
    let is_off = command.get_arguments().any(|arg| arg.get_id() == "no_project" && is_given(arg));
    let Some(file) = named.or_else(nearest).filter(|_| !is_off) else { return Ok(Defaults::default()) };

    let mut settings = Reader { text: &waferc::read_text(&file)?, file: &file }.settings(root)?;
    let takes_mapping =
        mapping().get_arguments().all(|own| command.get_arguments().any(|it| it.get_id() == own.get_id()));
    settings.retain(|setting| if setting.table.is_empty() { takes_mapping } else { setting.table == names });
    // A command's own table goes before [mapping].
    settings.sort_by_key(|setting| setting.table.is_empty());
    let target = settings.iter().find(|setting| setting.id == "target").and_then(|setting| setting.words.first());
    let ignored =
        crate::mapping::ignored_options(given, target.is_some_and(|word| word.eq_ignore_ascii_case("--target=cuda")));
    settings.retain(|setting| !ignored.contains(&setting.id));
    let (mut taken, mut words) = (Vec::from_iter(command.get_arguments().filter(|arg| is_given(arg))), Vec::new());
    let bars = |a: &Arg, b: &Arg| command.get_arg_conflicts_with(a).contains(&b);
    for setting in settings {
        let arg = command.get_arguments().find(|arg| *arg.get_id() == *setting.id).expect("it has been looked up");
        if !taken.iter().any(|&other| other == arg || bars(other, arg) || bars(arg, other)) {
            taken.push(arg);
            words.extend(setting.words);
        }
    }
    Ok(Defaults { file: Some(file), words })
}

/// The search ends at the root of a repository.
fn nearest() -> Option<PathBuf> {
    let mut folder = PathBuf::new();
    for _ in std::env::current_dir().ok()?.ancestors() {
        if folder.join(NAME).is_file() {
            return Some(folder.join(NAME));
        } else if folder.join(".git").exists() {
            break;
        }
        folder.push("..");
    }
    None
}

fn mapping() -> Command {
    MappingArgs::augment_args(Command::new("mapping"))
}

struct Reader<'a> {
    text: &'a str,
    file: &'a Path,
}

impl Reader<'_> {
    fn fault(&self, offset: usize, cause: impl std::fmt::Display, remedy: &str) -> Error {
        let mut fault = Diagnostic::new(self.file, cause, remedy);
        fault.line = Some(1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count());
        Error::Format(fault)
    }

    fn settings(&self, root: &Command) -> Result<Vec<Setting>, Error> {
        let damaged = |it: toml::de::Error| self.fault(it.span().map_or(0, |span| span.start), it.message(), REMEDY);
        let (top, mut settings, mut version) = (DeTable::parse(self.text).map_err(damaged)?, Vec::new(), None);
        for (key, value) in top.get_ref() {
            match (&key.get_ref().to_lowercase()[..], value.get_ref()) {
                ("version", _) => version = Some(value.span()),
                ("mapping", DeValue::Table(table)) => self.table(&mapping(), &[], table, &mut settings)?,
                (name, DeValue::Table(table)) if let Some(command) = root.find_subcommand(name) => {
                    self.table(command, &[name.into()], table, &mut settings)?;
                }
                (name, _) => {
                    return Err(self.fault(
                        key.span().start,
                        format!("`{:.40}` is no table of a project file", name.escape_debug().to_string()),
                        REMEDY,
                    ));
                }
            }
        }
        match version {
            Some(span) if self.text[span.clone()].trim_matches('"') == VERSION => Ok(settings),
            Some(span) => Err(self.fault(span.start, format!("this waferc reads only version {VERSION}"), REMEDY)),
            None => Err(self.fault(0, "it has no `version`", REMEDY)),
        }
    }

    fn table(
        &self,
        command: &Command,
        names: &[String],
        table: &DeTable,
        settings: &mut Vec<Setting>,
    ) -> Result<(), Error> {
        for (key, value) in table {
            let long = key.get_ref().to_lowercase().replace('_', "-");
            if let (DeValue::Table(inner), Some(command)) = (value.get_ref(), command.find_subcommand(&long)) {
                self.table(command, &[names, &[long]].concat(), inner, settings)?;
                continue;
            }
            let is_settable = !["help", "project", "no-project"].contains(&&long[..]);
            let Some(arg) = command.get_arguments().find(|arg| is_settable && arg.get_long() == Some(&long)) else {
                let owner = if names.is_empty() { "compile".into() } else { names.join(" ") };
                let cause = format!("[{}] has no option `{:.40}`", command.get_name(), long.escape_debug().to_string());
                return Err(self.fault(key.span().start, cause, &format!("`waferc {owner} --help` lists the options")));
            };
            settings.push(Setting {
                table: names.into(),
                id: arg.get_id().to_string(),
                words: self.words(arg, &long, value)?,
            });
        }
        Ok(())
    }

    /// A list repeats the option.
    fn words(&self, arg: &Arg, long: &str, value: &Spanned<DeValue>) -> Result<Vec<OsString>, Error> {
        let refuse = |cause: &str| {
            self.fault(value.span().start, format!("{long}: {cause}"), "write it as for the command line")
        };
        let items = if let DeValue::Array(items) = value.get_ref() { &items[..] } else { std::slice::from_ref(value) };
        let mut words = Vec::new();
        for item in items {
            let text = match (item.get_ref(), arg.get_action().takes_values()) {
                (&DeValue::Boolean(is_on), false) => {
                    words.extend(is_on.then(|| format!("--{long}").into()));
                    continue;
                }
                (_, false) => return Err(refuse("this is `true` or `false`")),
                (DeValue::String(text), _) => self.resolved(arg, text),
                (DeValue::Integer(_) | DeValue::Float(_), _) => self.text[item.span()].replace('_', "").into(),
                _ => return Err(refuse("this takes a number or a string")),
            };
            words.push(OsString::from_iter([format!("--{long}=").into(), text]));
        }
        let alone = Arg::new("alone")
            .long(long.to_owned())
            .action(arg.get_action().clone())
            .value_delimiter(arg.get_value_delimiter());
        let alone = alone.value_parser(arg.get_value_parser().clone()).ignore_case(arg.is_ignore_case_set());
        match Command::new("").no_binary_name(true).disable_help_flag(true).arg(alone).try_get_matches_from(&words) {
            Ok(_) => Ok(words),
            Err(fault) => {
                Err(refuse(fault.to_string().trim_start_matches("error: ").lines().next().unwrap_or_default()))
            }
        }
    }

    /// A path starts from the file's own folder.
    fn resolved(&self, arg: &Arg, text: &str) -> OsString {
        let beside = self.file.parent().unwrap_or(Path::new("")).join(text);
        let is_name = NAMES_OR_PATHS.contains(&arg.get_id().as_str()) && !beside.is_file();
        let is_file = arg.get_value_names().is_some_and(|names| names == ["FILE"]);
        if (is_file || arg.get_value_parser().type_id() == TypeId::of::<PathBuf>()) && !is_name {
            beside.into()
        } else {
            text.into()
        }
    }
}
