//! Finds which files of a crate use which. A name counts for the file that defines it, whoever passes it on.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// A module by its path from the crate's root, or any path by its segments.
type Path = Vec<String>;

#[derive(Default)]
struct File {
    definitions: BTreeSet<String>,
    /// Each `use`, with the name that it binds. That of a glob is `*`.
    uses: Vec<(String, Path)>,
    /// The paths that its code names, and those that it imports for itself.
    named: BTreeSet<Path>,
}

impl File {
    fn add_use(&mut self, mut path: Path, tree: &UseTree, is_private: bool) {
        let (last, bound) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(path.clone(), item, is_private));
            }
            UseTree::Glob(_) => return self.uses.push(("*".into(), path)),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let bound = if bound == "self" { path[path.len() - 1].clone() } else { bound.to_string() };
        self.named.extend(is_private.then(|| path.clone()));
        self.uses.push((bound, path));
    }
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            // Tests may use anything.
            Item::Mod(_) => return,
            Item::Use(it) => return self.add_use(Path::new(), &it.tree, matches!(it.vis, syn::Visibility::Inherited)),
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            _ => None,
        };
        self.definitions.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.named.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

struct Crate(BTreeMap<Path, File>);

enum Meaning {
    Module(Path),
    ItemOf(Path),
}

/// Globs may lead in a circle.
const MOST_STEPS: u32 = 6;

impl Crate {
    fn resolve(&self, from: &Path, path: &[String], steps: u32) -> Option<Meaning> {
        let mut module = from.clone();
        for (position, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                name => match self.look_up(&module, name, steps) {
                    Some(Meaning::Module(inner)) => module = inner,
                    // A macro defines it, unless the module passes it on from another crate.
                    None if position != 0 && !self.imports(&module, name) => return Some(Meaning::ItemOf(module)),
                    other => return other,
                },
            }
        }
        Some(Meaning::Module(module))
    }

    fn imports(&self, module: &Path, name: &str) -> bool {
        self.0.get(module).is_some_and(|file| file.uses.iter().any(|(bound, _)| bound == name))
    }

    fn look_up(&self, module: &Path, name: &str, steps: u32) -> Option<Meaning> {
        let file = self.0.get(module).filter(|_| steps < MOST_STEPS)?;
        let child = [&module[..], &[name.to_owned()]].concat();
        if self.0.contains_key(&child) {
            return Some(Meaning::Module(child));
        }
        if file.definitions.contains(name) {
            return Some(Meaning::ItemOf(module.clone()));
        }
        if let Some((_, path)) = file.uses.iter().find(|(bound, _)| bound == name) {
            return self.resolve(module, path, steps + 1);
        }
        let mut globs =
            file.uses.iter().filter(|(bound, path)| bound == "*" && ["crate", "super"].contains(&&*path[0]));
        globs.find_map(|(_, path)| match self.resolve(module, path, steps + 1)? {
            Meaning::Module(other) => self.look_up(&other, name, steps + 1),
            Meaning::ItemOf(_) => None,
        })
    }

    fn used_by(&self, module: &Path) -> BTreeSet<Path> {
        let defining_module = |path: &Path| match self.resolve(module, path, 0)? {
            Meaning::ItemOf(other) => Some(other).filter(|other| other != module),
            Meaning::Module(_) => None,
        };
        self.0[module].named.iter().filter_map(defining_module).collect()
    }
}

/// Some modules that use each other in a circle, given each file's path in `src` and its text.
pub fn circle<'a>(sources: impl Iterator<Item = (&'a str, String)>) -> Option<String> {
    let mut files = BTreeMap::new();
    for (name, text) in sources.filter(|(name, _)| !name.ends_with("tests.rs")) {
        let segments = name.trim_end_matches(".rs").split('/').filter(|segment| !["mod", "lib"].contains(segment));
        let mut file = File::default();
        file.visit_file(&syn::parse_file(&text).expect(name));
        files.insert(segments.map(String::from).collect::<Path>(), file);
    }
    let all = Crate(files);
    let mut edges: BTreeMap<&Path, _> = all.0.keys().map(|module| (module, all.used_by(module))).collect();
    // What remains when the leaves have been peeled off leads into a circle.
    while let Some(&leaf) = edges.keys().find(|&module| edges[module].iter().all(|next| !edges.contains_key(next))) {
        edges.remove(leaf);
    }
    let mut walk = vec![*edges.keys().next()?];
    loop {
        let next = edges[walk[walk.len() - 1]].iter().find(|&next| edges.contains_key(next)).expect("it is no leaf");
        let start = walk.iter().position(|&module| module == next);
        walk.push(next);
        if let Some(start) = start {
            return Some(walk[start..].iter().map(|module| module.join("/")).collect::<Vec<_>>().join(" -> "));
        }
    }
}
