//! The artifact as a file: magic and version; the artifact, its notes' guesses, its trade, its regions' relays, its model's facts,
//! its trials and its target's core in postcard's format; and a CRC-32 of all that.
//! If any argument has a default value, a list of those comes before the checksum.
//!
//! Whatever is read has passed [`Artifact::validate`].

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Artifact, Guess, Note};
use crate::array::DefaultValue;
use crate::binding::Relays;

const MAGIC: &[u8; 8] = b"\x89WAFERC\n";
const VERSION: u32 = 4;

/// Why an artifact is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArtifactError {
    #[error("this is not a waferc artifact")]
    Foreign,
    #[error("the artifact has format version {0}, but this waferc reads versions 1 to {VERSION}: compile it again")]
    Version(u32),
    #[error("the artifact is damaged or cut short (its checksum does not match): copy or compile it again")]
    Damaged,
    #[error("the artifact is not valid: {0}")]
    Invalid(String),
}

impl Artifact {
    /// Whether a file is meant to be an artifact, even a slightly damaged one.
    pub fn sniff(bytes: &[u8]) -> bool {
        let matching = MAGIC.iter().zip(bytes).filter(|(expected, found)| expected == found).count();
        matching >= MAGIC.len() - 1
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        let notes = self.regions.iter().flat_map(|region| &region.origins).flat_map(|origin| &origin.note);
        let guesses = Vec::from_iter(notes.enumerate().filter_map(|(number, note)| Some((number, note.guess?))));
        let relays = Vec::from_iter(self.regions.iter().map(|region| &region.binding.relays));
        let all = (self, guesses, &self.trade, relays, &self.model, &self.trials, &self.target.core);
        let mut bytes = postcard::to_extend(&all, header).expect("an artifact holds only what postcard can write");
        let defaults = self.arguments.iter().flat_map(|argument| &argument.port.defaults);
        let defaults = BTreeMap::from_iter(defaults.map(|default| (&default.name, default.as_ref())));
        if !defaults.is_empty() {
            let list = Vec::from_iter(defaults.into_values());
            bytes = postcard::to_extend(&list, bytes).expect("postcard can write arrays");
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ArtifactError> {
        if !Self::sniff(bytes) {
            return Err(ArtifactError::Foreign);
        }
        let (covered, checksum) = bytes.split_last_chunk().ok_or(ArtifactError::Damaged)?;
        let (version, body) =
            covered.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(ArtifactError::Damaged)?;
        if crc32fast::hash(covered) != u32::from_le_bytes(*checksum) {
            return Err(ArtifactError::Damaged);
        }
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            return Err(ArtifactError::Version(version));
        }
        let invalid = |error: postcard::Error| ArtifactError::Invalid(error.to_string());
        let (mut artifact, mut rest) = postcard::take_from_bytes::<Self>(body).map_err(invalid)?;
        let origins = artifact.regions.iter_mut().flat_map(|region| &mut region.origins);
        let mut notes: Vec<&mut Note> = origins.flat_map(|origin| &mut origin.note).collect();
        if version == 1 {
            notes.iter_mut().for_each(|note| note.guess = Guess::in_early_note(&note.algorithm));
        } else {
            let guesses: Vec<(usize, Guess)>;
            ((guesses, artifact.trade), rest) = postcard::take_from_bytes(rest).map_err(invalid)?;
            for (number, guess) in guesses {
                let note = notes.get_mut(number).ok_or_else(|| ArtifactError::Invalid("a guess has no note".into()))?;
                note.guess = Some(guess);
            }
        }
        if version >= 3 {
            let relays: Vec<Relays>;
            ((relays, artifact.model, artifact.trials), rest) = postcard::take_from_bytes(rest).map_err(invalid)?;
            if relays.len() != artifact.regions.len() {
                return Err(ArtifactError::Invalid("it does not list the relays of each region".into()));
            }
            artifact.regions.iter_mut().zip(relays).for_each(|(region, own)| region.binding.relays = own);
        }
        if version >= 4 {
            (artifact.target.core, rest) = postcard::take_from_bytes(rest).map_err(invalid)?;
        }
        artifact.validate()?;
        if !rest.is_empty() {
            artifact.read_defaults(rest)?;
        }
        Ok(artifact)
    }

    fn read_defaults(&mut self, bytes: &[u8]) -> Result<(), ArtifactError> {
        let defaults = match postcard::take_from_bytes::<Vec<DefaultValue>>(bytes) {
            Ok((defaults, [])) if !defaults.is_empty() => Vec::from_iter(defaults.into_iter().map(Arc::new)),
            _ => return Err(ArtifactError::Invalid("bytes follow its end".into())),
        };
        let [arguments, _] = self.wholes();
        for DefaultValue { name, array, .. } in defaults.iter().map(Arc::as_ref) {
            let mut ports = arguments.iter().map(|whole| &whole.port).filter(|port| port.name == *name).peekable();
            let length = array.shape.iter().fold(array.element.bytes(), |bytes, &size| bytes.saturating_mul(size));
            let is_whole = ports.peek().is_some() && array.bytes.len() == length;
            if !(is_whole && ports.all(|port| (port.element, &port.shape) == (array.element, &array.shape))) {
                return Err(ArtifactError::Invalid(format!("the default value of `{name}` fits no argument")));
            }
        }
        self.arguments.iter_mut().for_each(|argument| argument.port.set_defaults(&defaults));
        Ok(())
    }
}
