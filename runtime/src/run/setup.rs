//! What generated code may ask for once, before the first row.

use std::cell::RefCell;

use crate::cell::{Constant, Rules, Scratch};
use crate::params::Params;
use crate::value::Zone;
use crate::{Error, Result};

pub struct Setup<'a> {
    params: &'a Params,
    /// Never freed: every row borrows the constants.
    scratch: &'static Scratch,
    constants: RefCell<Vec<String>>,
}

impl<'a> Setup<'a> {
    pub fn new(params: &'a Params) -> Self {
        Self { params, scratch: Box::leak(Box::default()), constants: RefCell::default() }
    }

    /// Fills a constant column's parameters, and has `read` type it just as it would a cell.
    pub fn constant<T>(
        &self,
        template: &str,
        null_formats: &'static [&'static str],
        read: impl FnOnce(Constant<'static>) -> Option<T>,
    ) -> Result<Option<T>> {
        let text = self.params.text(template)?;
        let value = read(Constant::new(&text, Rules { null_formats, ..Rules::PLAIN }, self.scratch));
        self.constants.borrow_mut().push(text);
        match self.scratch.take_fault() {
            Some(fault) => Err(Error::usage(format!("the constant `{template}`: {:?} {}", fault.value, fault.why))),
            None => Ok(value),
        }
    }

    /// The same for several that are read alike.
    pub fn constants<T: Copy, const N: usize>(
        &self,
        templates: &[&str; N],
        null_formats: &'static [&'static str],
        read: impl Fn(Constant<'static>) -> Option<T>,
    ) -> Result<[Option<T>; N]> {
        let mut values = [None; N];
        for (value, template) in values.iter_mut().zip(templates) {
            *value = self.constant(template, null_formats, &read)?;
        }
        Ok(values)
    }

    pub fn zone(&self, name: &str) -> Result<Zone> {
        Zone::named(name).map_err(|why| Error::usage(format!("{name:?} {why}")))
    }

    /// The constants' values, which a saved state depends on.
    pub(super) fn into_constants(self) -> Vec<String> {
        self.constants.into_inner()
    }
}
