//! The fields that a client asks for.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::uses;

use super::{Args, Shown, guard};
use crate::refusal::{Refusable, Refusal};

pub struct Selection<F> {
    pub fields: Vec<F>,
    /// A name that is no field. For some resources Ironic minds only if it has one to show.
    mistake: Option<String>,
}

impl<F: Shown> Selection<F> {
    /// What `?fields=` selects, or else `usual`.
    pub fn new(args: &Args, version: Microversion, usual: &[F]) -> Refusable<Self> {
        let Some(names) = args.words("fields") else {
            return Ok(Self { fields: usual.to_vec(), mistake: None });
        };
        let mut selection = Self { fields: Vec::new(), mistake: None };
        for name in names.into_iter().filter(|&name| name != "links" || !F::SELECTS_LINKS) {
            match name.parse::<F>().ok().filter(|field| field.spec().allows(uses::SELECT)) {
                Some(field) if selection.fields.contains(&field) => {}
                Some(field) => {
                    guard(version, name, field.spec(), uses::SELECT)?;
                    selection.fields.push(field);
                }
                None => selection.mistake = Some(name.to_owned()),
            }
        }
        if !F::CHECKS_SELECTION_LATE {
            selection.check()?;
        }
        Ok(selection)
    }

    pub fn check(&self) -> Refusable {
        let Some(name) = &self.mistake else { return Ok(()) };
        Err(Refusal::invalid(format!("{}: there is no field {name} to select.", F::HABITS.noun)))
    }
}
