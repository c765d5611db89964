//! Types as trees, from which the tests build classes, and the text that they compare.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use crate::unify::table::Clash;
use crate::unify::*;

#[derive(Clone, Debug)]
pub enum Tree {
    Unbound,
    Byte,
    Int,
    Float,
    Double,
    Pointer(Box<Tree>),
    /// A declared struct `{ Int, Float, Pointer }`.
    Declared(Box<Tree>),
    /// A declared `[4 x Int]`.
    Ints,
    Row(BTreeMap<i64, Tree>),
    /// A row that is indexed.
    Strided(u64, Box<Tree>),
    /// A row of so many bytes.
    Sized(u32, Box<Tree>),
    /// A row that is the struct with this name and size, whose members TBAA lists.
    Hinted(u32, u32, Box<Tree>),
    /// A union of so many bytes.
    Union(u32, Box<Tree>),
    /// A member with a name.
    Named(u32, Box<Tree>),
}

use Tree::*;

const LABELS: [&str; 7] = ["int", "float", "double", "ptr", "declared", "byte", "ints"];

pub fn row<const N: usize>(members: [(i64, Tree); N]) -> Tree {
    Row(members.into())
}

pub fn pointer(pointee: Tree) -> Tree {
    Pointer(pointee.into())
}

pub fn sized(size: u32, members: Tree) -> Tree {
    Sized(size, members.into())
}

pub fn hinted(name: u32, size: u32, members: Tree) -> Tree {
    Hinted(name, size, members.into())
}

pub fn named(name: u32, member: Tree) -> Tree {
    Named(name, member.into())
}

/// So many integers in a row, and then some other members.
pub fn ints_and<const N: usize>(count: i64, others: [(i64, Tree); N]) -> Tree {
    Row((0..count).map(|index| (4 * index, Int)).chain(others).collect())
}

pub fn closed(table: &mut Table, label: u32, size: u64, parts: Parts) -> Var {
    table.add(Shape::Closed(Closed::new(Label::Declared(label), size, size.min(8) as u32, parts)))
}

pub fn accessed(var: Var) -> Member {
    Member::new(var, Evidence::ACCESSED)
}

/// A row in which these classes are accessed.
pub fn holder_of<const N: usize>(table: &mut Table, members: [(i64, Var); N]) -> Var {
    let holder = table.unbound();
    for (offset, var) in members {
        table.select(holder, offset, accessed(var)).unwrap();
    }
    holder
}

/// A declared struct of these classes.
pub fn struct_of<const N: usize>(table: &mut Table, size: u64, members: [(i64, Var); N]) -> Var {
    let row = table
        .add_row(members.map(|(offset, var)| (offset, Member::new(var, Evidence::DECLARED))).into_iter().collect());
    closed(table, 7, size, Parts::Members(row))
}

/// A declared array of so many bytes.
pub fn array_of(table: &mut Table, size: u64, element: Var) -> Var {
    table.add(Shape::Closed(Closed::new(Label::Declared(8), size, 4, Parts::Elements(element))))
}

#[track_caller]
pub fn closed_type(table: &mut Table, var: Var) -> Closed {
    let Shape::Closed(closed) = table.shape(var) else { panic!("{} is open", show(table, var)) };
    closed
}

/// The entry of a row or of a closed struct.
#[track_caller]
pub fn member_at(table: &mut Table, holder: Var, offset: i64) -> Member {
    match table.shape(holder) {
        Shape::Open(open) => BTreeMap::from_iter(table.members(open))[&offset],
        Shape::Closed(Closed { parts: Parts::Members(row), .. }) => table.row(row).get(offset).unwrap(),
        Shape::Closed(_) => panic!("{} is no struct", show(table, holder)),
    }
}

pub fn build(table: &mut Table, tree: &Tree) -> Var {
    let open = match *tree {
        Unbound => return table.unbound(),
        Int => return closed(table, 0, 4, Parts::Scalar),
        Float => return closed(table, 1, 4, Parts::Scalar),
        Double => return closed(table, 2, 8, Parts::Scalar),
        Byte => return closed(table, 5, 1, Parts::Scalar),
        Pointer(ref pointee) => {
            let pointee = build(table, pointee);
            return closed(table, 3, 8, Parts::Pointee(pointee));
        }
        Declared(ref pointee) => {
            let members = [(0, Int), (4, Float), (8, Pointer(pointee.clone()))];
            let members = members.map(|(offset, tree)| (offset, Member::new(build(table, &tree), Evidence::DECLARED)));
            let row = table.add_row(members.into_iter().collect());
            let plain = Closed::new(Label::Declared(4), 16, 8, Parts::Members(row));
            return table.add(Shape::Closed(Closed { is_instance: true, ..plain }));
        }
        Ints => {
            let element = build(table, &Int);
            return table.add(Shape::Closed(Closed::new(Label::Declared(6), 16, 4, Parts::Elements(element))));
        }
        Named(_, ref inner) => return build(table, inner),
        Strided(stride, ref inner) => {
            let var = build(table, inner);
            table.index(var, stride, Member::single(var));
            return var;
        }
        Row(_) => Open::default(),
        Sized(size, _) => Open { size, ..Open::default() },
        Union(size, _) => Open { size, is_union: true, ..Open::default() },
        Hinted(name, size, _) => Open {
            size,
            hint: Some(Hint { name, is_complete: false, naming: Naming::MayBeDeclared }),
            ..Open::default()
        },
    };
    let holder = table.add(Shape::Open(open));
    let evidence = if open.hint.is_some() { Evidence::HINTED } else { Evidence::ACCESSED };
    let members = if let Sized(_, inner) | Union(_, inner) | Hinted(_, _, inner) = tree { inner } else { tree };
    if let Row(members) = members {
        for (&offset, tree) in members {
            let name = if let &Named(name, _) = tree { NonZeroU32::new(name) } else { None };
            let var = build(table, tree);
            // A generated member may not fit.
            let _ = table.select(holder, offset, Member { name, ..Member::new(var, evidence) });
        }
    }
    holder
}

pub fn build_all<const N: usize>(trees: [Tree; N]) -> (Table, [Var; N]) {
    let mut table = Table::default();
    let vars = trees.map(|tree| build(&mut table, &tree));
    (table, vars)
}

/// A row reads `name{0: int, 4: float! | ..}:size/stride`, where `!` marks a member that has clashed.
pub fn show(table: &mut Table, var: Var) -> String {
    show_within(table, var, &mut Vec::new())
}

fn show_within(table: &mut Table, var: Var, outer: &mut Vec<Var>) -> String {
    let class = table.find(var);
    if outer.contains(&class) {
        return "itself".into();
    }
    outer.push(class);
    let list = |table: &mut Table, outer: &mut Vec<Var>, members: Vec<(i64, Member)>| {
        let mark = |member: Member| if member.evidence.has_any(Evidence::CLASHED) { "!" } else { "" };
        let shown =
            members.into_iter().map(|(at, it)| format!("{at}: {}{}", show_within(table, it.var, outer), mark(it)));
        shown.collect::<Vec<_>>().join(", ")
    };
    let text = match table.shape(var) {
        shape if shape.strength() == Strength::Unbound => "_".into(),
        Shape::Open(open) => {
            let members = list(table, outer, table.members(open).into_vec());
            let name = open.hint.map(|hint| format!("S{}", hint.name)).unwrap_or_default();
            let number = |mark, number| if number == 0 { String::new() } else { format!("{mark}{number}") };
            format!("{name}{{{members} | ..}}{}{}", number(':', open.size), number('/', open.stride))
        }
        Shape::Closed(Closed { parts: Parts::Pointee(pointee), .. }) => show_within(table, pointee, outer) + "*",
        Shape::Closed(Closed { parts: Parts::Elements(it), size, .. }) => {
            format!("[{}; {size} bytes]", show_within(table, it, outer))
        }
        Shape::Closed(Closed { parts: Parts::Members(row), .. }) => {
            format!("{{{}}}", list(table, outer, table.row(row).iter().collect()))
        }
        Shape::Closed(Closed { label: Label::Declared(label), .. }) => LABELS[label as usize].into(),
        Shape::Closed(_) => "fallback".into(),
    };
    outer.pop();
    text
}

/// Everything that can be asked of a table: each variable's class, flags and type.
pub fn state(table: &mut Table) -> Vec<String> {
    table.vars().map(|var| format!("{} {:?} {}", table.find(var), table.class(var), show(table, var))).collect()
}

/// The type that unifying the trees in this order gives, unless two of them clash.
pub fn unified(trees: &[Tree]) -> Result<String, Clash> {
    let mut table = Table::default();
    let all = table.unbound();
    for tree in trees {
        let var = build(&mut table, tree);
        table.unify(all, var)?;
    }
    Ok(show(&mut table, all))
}

/// The type of `holder` once `member` has been selected in it.
pub fn selected(holder: Tree, offset: i64, member: Tree) -> Result<String, Clash> {
    let (mut table, [holder, member]) = build_all([holder, member]);
    table.select(holder, offset, accessed(member))?;
    Ok(show(&mut table, holder))
}

/// How a pointer to `from` flows to one to `to`, and the two types afterwards.
pub fn coerced(from: Tree, to: Tree) -> (Coercion, String, String) {
    let (mut table, [from, to]) = build_all([from, to]);
    (table.coerce(from, to), show(&mut table, from), show(&mut table, to))
}
