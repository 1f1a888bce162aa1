//! What a cluster's network costs, as a folded Clos of equal switches: with a spine, or as separate rails.

use serde::Serialize;

use crate::{Fault, Result};

/// These reproduce the totals of the paper on rail-only networks (arXiv 2307.12169).
const PORT_USD: u64 = 694;
const PORT_WATTS: u64 = 18;
const TRANSCEIVER_USD: u64 = 199;
const TRANSCEIVER_WATTS: u64 = 9;
pub const MOST_GPUS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Price {
    pub tiers: u64,
    pub switches: u64,
    pub transceivers: u64,
    pub usd: u64,
    pub watts: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Prices {
    /// The price of one fabric for all GPUs.
    pub rail_optimized: Price,
    /// The price of a separate fabric for each rail.
    pub rail_only: Price,
}

/// Prices both designs, for switches of `radix` ports and NVLink domains of `domain` GPUs.
pub fn prices(gpus: u64, radix: u64, domain: u64) -> Result<Prices> {
    if !(1..=MOST_GPUS).contains(&gpus) || !(1..=gpus).contains(&domain) {
        let remedy = format!("give --gpus from 1 to {MOST_GPUS}, and --domain from 1 to that");
        return Err(Fault::new(format!("{gpus} GPUs cannot lie in domains of {domain}"), remedy));
    }
    if !(4..=1 << 16).contains(&radix) || radix % 2 == 1 {
        return Err(Fault::new(format!("a switch cannot have {radix} ports"), "give an even --radix from 4 to 65536"));
    }
    // Each tier halves a switch's ports between up and down, but the last, whose ports all go down.
    let price = |fabrics: u64| {
        let ports = gpus.div_ceil(fabrics);
        let tiers = (1..).find(|&tiers| 2 * (radix / 2).saturating_pow(tiers) >= ports).map_or(0, u64::from);
        let switches = match tiers {
            // Small fabrics share a switch, and none is split between two.
            1 => fabrics.div_ceil(radix / ports),
            _ => fabrics * ((tiers - 1) * ports.div_ceil(radix / 2) + ports.div_ceil(radix)),
        };
        let transceivers = 2 * tiers * gpus;
        let usd = switches * radix * PORT_USD + transceivers * TRANSCEIVER_USD;
        Price {
            tiers,
            switches,
            transceivers,
            usd,
            watts: switches * radix * PORT_WATTS + transceivers * TRANSCEIVER_WATTS,
        }
    };
    Ok(Prices { rail_optimized: price(1), rail_only: price(domain) })
}
