//! Launches a kernel: binds its arguments, and records the dispatches that cover its work items.

use std::collections::hash_map::Entry;

use super::bind::Binder;
use super::grid::Grid;
use super::pipeline::{ComputePipeline, PipelineKey};
use super::program::Program;
use crate::checked_launch::CheckedLaunch;
use crate::{Outcome, Result, lock};

/// Each global offset and each size of local memory has a pipeline of its own, so they could grow without end.
const MOST_PIPELINES: usize = 256;

impl Program {
    pub fn launch(&self, call: &CheckedLaunch) -> Result<Outcome> {
        let mut pipelines = lock(&self.pipelines);
        let grid = Grid::new(self, call)?;
        let mut binder = Binder::bind(self, call)?;
        lock(&self.numbers).specialise(self.module.reflection(), call, &mut binder.dispatch)?;
        let mut outcome = Outcome::default();
        for region in grid.regions() {
            let dispatch = &grid.dispatch(&region, &binder.dispatch)?;
            if pipelines.len() >= MOST_PIPELINES {
                pipelines.clear();
            }
            let pipeline = match pipelines.entry(PipelineKey::new(call.entry, dispatch)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(ComputePipeline::new(self.shader()?, call.entry, dispatch)?),
            };
            outcome.time += pipeline.run(dispatch)?;
        }
        if let Some(printer) = self.printer.as_ref().filter(|it| binder.dispatch.descriptors.contains_key(&it.slot)) {
            printer.drain(&mut outcome)?;
        }
        Ok(outcome)
    }
}
