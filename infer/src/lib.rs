//! The importer, the owned IR and the pointer solver.
