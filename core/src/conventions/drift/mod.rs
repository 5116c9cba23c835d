//! The drift convention.

use super::{Advice, Occasion};
use crate::{Checkout, Result};

pub(super) fn advise(_checkout: &Checkout, _occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
    Ok(Vec::new())
}
