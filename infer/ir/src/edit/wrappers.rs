//! Functions that only call another, for when one caller needs another signature or another name than the rest.

use crate::*;

impl Module {
    /// Adds a function with `callee`'s signature and metadata, which only calls it.
    pub fn add_wrapper(&mut self, callee: FuncId, name: &str) -> FuncId {
        let Function { params, metadata, result, .. } = &self.functions[callee];
        let plain = Function::new(name, &[], *result);
        let wrapper = self.functions.push(Function { params: params.clone(), metadata: metadata.clone(), ..plain });
        Builder::new(self, wrapper).forward_to(callee);
        wrapper
    }

    /// Adds a wrapper that takes this function's name and its place outside the module. The module's own calls still go
    /// to the old function, which becomes internal.
    pub fn wrap(&mut self, function: FuncId) -> FuncId {
        let inner = &mut self.functions[function];
        let name = format!("{}.body", inner.name).into();
        let name = std::mem::replace(&mut inner.name, name);
        let linkage = std::mem::replace(&mut inner.linkage, Linkage::Internal);
        let entry = inner.entry.take();
        let decorations = std::mem::take(&mut inner.decorations);
        let wrapper = self.add_wrapper(function, &name);
        self.functions[wrapper].linkage = linkage;
        self.functions[wrapper].entry = entry;
        self.functions[wrapper].decorations = decorations;
        wrapper
    }
}

impl Builder<'_> {
    /// Ends the block by passing the function's own parameters to `callee`, and returning its result.
    pub fn forward_to(&mut self, callee: FuncId) {
        let result = self.call(callee, &self.params());
        self.ret((self.ty(result) != TypeId::VOID).then_some(result));
    }
}
