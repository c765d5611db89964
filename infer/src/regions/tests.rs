//! The arithmetic on which regions rest, against enumeration of the sets that it stands for, and the provenance of
//! single pointers.

use std::collections::HashMap;

use fastrand::Rng;
use spv_infer_import::import_text;
use spv_infer_ir::testing::oracle::{INTEGER_OPS, compare, evaluate, new_function, signed};
use spv_infer_ir::*;

use super::answers::Regions;
use super::ranges::range_of;
use super::spans::{Overlap, Span};
use super::{Congruence, Interval, Object, Provenance, RegionId};
use crate::gcd;

fn small_congruences() -> impl Iterator<Item = Congruence> + Clone {
    (0..=8).flat_map(|stride| (-4..=7).map(move |constant| Congruence::new(constant, stride)))
}

/// Enough of a congruence's members to show its stride.
fn members(set: Congruence) -> impl Iterator<Item = i64> + Clone {
    (-2..=2).map(move |count| set.constant + count * set.stride as i64)
}

/// The smallest congruence that holds all of `numbers`, from its definition.
fn tightest(numbers: impl Iterator<Item = i64>) -> Congruence {
    let numbers: Vec<i64> = numbers.collect();
    let stride = numbers.iter().fold(0, |stride, number| gcd(stride, number.abs_diff(numbers[0])));
    Congruence { constant: if stride == 0 { numbers[0] } else { numbers[0].rem_euclid(stride as i64) }, stride }
}

#[test]
fn congruences_are_the_tightest_that_hold() {
    for a in small_congruences() {
        for number in -20..=20 {
            let is_member = (-30..=30).any(|count| a.constant + count * a.stride as i64 == number);
            assert_eq!(a.contains(number), is_member, "{number} in {a:?}");
        }
        for b in small_congruences() {
            let pairs = members(a).flat_map(|x| members(b).map(move |y| (x, y)));
            assert_eq!(a.plus(b), tightest(pairs.clone().map(|(x, y)| x + y)), "{a:?} + {b:?}");
            assert_eq!(a.minus(b), tightest(pairs.map(|(x, y)| x - y)), "{a:?} - {b:?}");
            assert_eq!(a.join(b), tightest(members(a).chain(members(b))), "{a:?} or {b:?}");
        }
    }
}

#[test]
fn congruences_hold_past_two_gibibytes() {
    let large = [0, 12, 1 << 31, (1 << 31) + 6, 3_000_000_000, 1 << 32, 3 << 32, 1 << 40];
    for (constant, stride) in large.into_iter().flat_map(|constant| large.map(|stride| (constant, stride))) {
        let set = Congruence::of_sum(constant, [-stride]);
        for (count, other) in (-2..=2).flat_map(|count| large.map(|other| (count, other))) {
            let member = constant + count * stride;
            let joined = set.join(Congruence::exactly(other));
            assert!(joined.contains(member) && joined.contains(other), "{set:?} or {other}");
            assert!(set.plus(Congruence::exactly(-other)).contains(member - other), "{set:?} - {other}");
        }
    }
}

#[test]
fn intervals_are_the_tightest_that_hold() {
    let all = (-3..=3).flat_map(|low| (low..=3).map(move |high| Interval::new(low, high)));
    let hull = |numbers: Vec<i64>| Interval::new(*numbers.iter().min().unwrap(), *numbers.iter().max().unwrap());
    for (a, b) in all.clone().flat_map(|a| all.clone().map(move |b| (a, b))) {
        let xs = a.low..=a.high;
        let ys = b.low..=b.high;
        assert_eq!(a.plus(b), Some(hull(xs.clone().flat_map(|x| ys.clone().map(move |y| x + y)).collect())));
        assert_eq!(a.times(b.low), Some(hull(xs.clone().map(|x| x * b.low).collect())));
        assert_eq!(a.join(b), hull(xs.chain(ys).collect()));
    }
    assert_eq!(Interval::new(0, i64::MAX).plus(Interval::new(0, 1)), None);
    assert_eq!(Interval::new(i64::MIN, 0).times(-1), None);
}

fn random_span(rng: &mut Rng) -> Span {
    let offset = Congruence::new(rng.i64(0..16), rng.choice([0, 1, 2, 4, 6, 8, 12, 16]).unwrap());
    let low = offset.constant + rng.i64(-1..=1) * offset.stride as i64;
    let range = Interval::new(low, low + rng.i64(0..3) * offset.stride as i64);
    Span { offset, range: (offset.is_exact() || rng.bool()).then_some(range), size: rng.u64(1..=8) }
}

fn starts(span: Span) -> Vec<i64> {
    (-70..=70).filter(|&at| span.offset.contains(at) && span.range.is_none_or(|range| range.contains(at))).collect()
}

#[test]
fn spans_overlap_no_more_than_they_are_said_to() {
    let mut rng = Rng::with_seed(1);
    let mut verdicts = Vec::new();
    for _ in 0..5000 {
        let a = random_span(&mut rng);
        let b = random_span(&mut rng);
        let mut truth = Overlap::Apart;
        let other_starts = starts(b);
        for x in starts(a) {
            for &y in other_starts.iter().filter(|&&y| x < y + b.size as i64 && y < x + a.size as i64) {
                let is_same = x == y && a.size == b.size;
                truth = if is_same && truth != Overlap::Partial { Overlap::Exact } else { Overlap::Partial };
            }
        }
        let verdict = a.overlap(b);
        assert_eq!(verdict, b.overlap(a));
        // Bounds can keep apart two spans that their congruences would not, in ways that the test does not look for.
        let are_both_exact = a.offset.is_exact() && b.offset.is_exact();
        if are_both_exact || a.range.is_none() && b.range.is_none() {
            assert_eq!(verdict, truth, "{a:?} and {b:?}");
        }
        assert!(verdict == truth || verdict == Overlap::Partial || truth == Overlap::Apart, "{a:?} and {b:?}");
        verdicts.push(verdict);
    }
    assert!([Overlap::Apart, Overlap::Exact, Overlap::Partial].iter().all(|verdict| verdicts.contains(verdict)));
}

/// A value of the IR, and what it is for each of the 256 values of the function's parameter. `None` is poison.
struct Computed {
    value: Value,
    results: Vec<Option<u64>>,
}

fn random_expression(b: &mut Builder, rng: &mut Rng, bits: u32, depth: u32) -> Computed {
    let ty = b.types.int(bits);
    let mask = u64::MAX >> (64 - bits);
    let choice = if depth == 0 { rng.u32(0..2) } else { rng.u32(0..12) };
    match choice {
        0 if bits == 8 => Computed { value: b.params()[0], results: (0..256).map(Some).collect() },
        0..=2 => {
            let number = if rng.bool() { rng.i64(0..8) } else { rng.i64(-140..140) };
            Computed { value: b.int(ty, number), results: vec![Some(number as u64 & mask); 256] }
        }
        3..=5 => {
            let from = rng.choice([1, 4, 8, 8, 8, 8, 16, 32, 64]).unwrap();
            let source = random_expression(b, rng, from, depth - 1);
            let op = match from.cmp(&bits) {
                std::cmp::Ordering::Equal => return source,
                std::cmp::Ordering::Greater => CastOp::Trunc,
                std::cmp::Ordering::Less => rng.choice([CastOp::ZExt, CastOp::SExt]).unwrap(),
            };
            let cast = |number| if op == CastOp::SExt { signed(number, from) as u64 & mask } else { number & mask };
            let results = source.results.iter().map(|result| result.map(cast)).collect();
            Computed { value: b.emit(Op::Cast(op), ty, &[source.value]), results }
        }
        6 => {
            let [condition, yes, no] = [1, bits, bits].map(|bits| random_expression(b, rng, bits, depth - 1));
            let pick = |at: usize| if condition.results[at]? == 1 { yes.results[at] } else { no.results[at] };
            let results = (0..256).map(pick).collect();
            Computed { value: b.emit(Op::Select, ty, &[condition.value, yes.value, no.value]), results }
        }
        _ => {
            let op = rng.choice(INTEGER_OPS).unwrap();
            let [left, right] = [(); 2].map(|()| random_expression(b, rng, bits, depth - 1));
            let results = (0..256).map(|at| evaluate(op, left.results[at]?, right.results[at]?, bits)).collect();
            Computed { value: b.emit(Op::Binary(op), ty, &[left.value, right.value]), results }
        }
    }
}

#[test]
fn an_index_stays_in_its_range() {
    let mut rng = Rng::with_seed(2);
    let (mut module, function) = new_function(&[TypeId::I8]);
    let mut b = Builder::new(&mut module, function);
    let mut with_several_values = 0;
    for round in 0..10_000 {
        let bits = rng.choice([4, 8, 8, 8, 16, 32, 64]).unwrap();
        let Computed { value, results } = random_expression(&mut b, &mut rng, bits, 3);
        let Some(range) = range_of(&b, &b.body, value) else { continue };
        for &result in results.iter().flatten() {
            assert!(range.contains(signed(result, bits)), "round {round}: {result} is not in {range:?}");
        }
        with_several_values += usize::from(results.iter().any(|result| *result != results[0]));
    }
    assert!(with_several_values > 200, "only {with_several_values} ranges were put to the test");
}

#[test]
fn a_loop_counter_stays_in_its_range() {
    use IntPredicate::*;
    let mut rng = Rng::with_seed(3);
    let mut bounded = 0;
    for _ in 0..5000 {
        let number = |rng: &mut Rng| if rng.bool() { rng.i8(0..12) } else { rng.i8(-10..) };
        let start = number(&mut rng);
        let step = number(&mut rng);
        let bound = number(&mut rng);
        let predicate = rng.choice([Eq, Ne, Ult, Slt, Ule, Sgt]).unwrap();
        let tests_next = rng.bool();
        let repeats_if = rng.bool();

        let (mut module, function) = new_function(&[]);
        let mut b = Builder::new(&mut module, function);
        let entry = b.block;
        let header = b.new_block();
        let exit = b.new_block();
        let [first, stride, limit] = [start, step, bound].map(|number| b.int(TypeId::I8, number.into()));
        b.jump(header);
        b.block = header;
        let counter = b.phi(TypeId::I8, &[(entry, first)]);
        let next = b.emit(Op::Binary(BinOp::Add), TypeId::I8, &[counter, stride]);
        b.body.add_incoming(counter, header, next);
        let test = b.icmp(predicate, if tests_next { next } else { counter }, limit);
        let [if_true, if_false] = if repeats_if { [header, exit] } else { [exit, header] };
        b.branch(test, if_true, if_false);
        let Some(range) = range_of(&b, &b.body, counter) else { continue };
        bounded += 1;

        let mut seen = vec![start];
        // After 256 rounds, an `i8` has had every value that it ever will.
        for _ in 0..256 {
            let now = seen[seen.len() - 1];
            let tested = if tests_next { now.wrapping_add(step) } else { now };
            if compare(predicate, tested as u8 as u64, bound as u8 as u64, 8) != repeats_if {
                break;
            }
            seen.push(now.wrapping_add(step));
        }
        let truth = Interval::new((*seen.iter().min().unwrap()).into(), (*seen.iter().max().unwrap()).into());
        assert_eq!(range, truth, "from {start} by {step} while {predicate:?} {bound} is {repeats_if}");
    }
    assert!(bounded > 200, "only {bounded} loops were bounded");
}

/// The provenance of `%p`, and whether `@ours` is among its targets. `%bits` is that variable's address.
fn classify(definitions: &str, code: &str) -> (Provenance, bool) {
    let module = import_text(&format!(
        "@ours = internal global [4 x i32] zeroinitializer
        {definitions}
        define spir_kernel void @test(ptr %buffer, i64 %n, i1 %c) {{
        entry:
          %bits = ptrtoint ptr @ours to i64
          {code}
          ret void
        }}"
    ));
    let regions = Regions::of(&module).unwrap();
    let is_wanted = |inst: &Inst| module.names.text(inst.origin.name).as_deref() == Some("p");
    let site = module.bodies().find_map(|(id, body)| Some((id, body.code().find(|(_, inst)| is_wanted(inst))?.0)));
    let region = regions.region(regions.of_inst(site.unwrap()).unwrap());
    let is_ours = |object| matches!(regions.objects[object], Object::Global(id) if &*module.globals[id].name == "ours");
    (region.provenance, region.objects().any(is_ours))
}

#[test]
fn an_integer_is_ours_the_hosts_or_either() {
    let ours = (Provenance::Integer, true);
    let hosts = (Provenance::Foreign, false);
    let either = (Provenance::Foreign, true);
    for (expected, code) in [
        (ours, "%i = add i64 %bits, %n"),
        (ours, "%up = add i64 %bits, 15  %i = and i64 %up, -16"),
        (ours, "%offset = load i64, ptr %buffer  %i = add i64 %offset, %bits"),
        (hosts, "%i = add i64 %n, 8"),
        (hosts, "%i = load i64, ptr %buffer"),
        (hosts, "%low = and i64 %bits, 3  %i = add i64 %n, %low"),
        (either, "store i64 %bits, ptr %buffer  %i = load i64, ptr %buffer"),
        (either, "%i = select i1 %c, i64 %bits, i64 %n"),
        (either, "%distance = sub i64 %n, %bits  %i = add i64 %bits, %distance"),
        (either, "%masked = and i64 %bits, %n  %i = add i64 %masked, %n"),
        (either, "%down = lshr i64 %bits, 4  %up = shl i64 %down, 4  %i = add i64 %up, %n"),
        // The store is found only once the first `inttoptr` has its targets.
        (
            either,
            "%b = ptrtoint ptr %buffer to i64  %next = add i64 %b, 8  %q = inttoptr i64 %next to ptr
            store i64 %bits, ptr %q  %r = getelementptr i8, ptr %buffer, i64 8  %i = load i64, ptr %r",
        ),
        (
            either,
            "br label %loop
            loop: %j = phi i64 [%bits, %entry], [%low, %loop]  %low = and i64 %j, 3  br i1 %c, label %loop, label %done
            done: %i = add i64 %j, %n",
        ),
    ] {
        assert_eq!(classify("", &format!("{code}\n%p = inttoptr i64 %i to ptr")), expected, "{code}");
    }
}

#[test]
fn a_parameter_may_come_from_an_indirect_call() {
    let helper = "define internal void @helper(i64 %i) { %p = inttoptr i64 %i to ptr  ret void }";
    let code = "call void @helper(i64 %bits)  %f = select i1 %c, ptr @helper, ptr null  call void %f(i64 %n)";
    assert_eq!(classify(helper, code), (Provenance::Foreign, true));
}

#[test]
fn what_the_host_can_write_may_be_foreign() {
    assert_eq!(classify("", "%p = load ptr, ptr %buffer"), (Provenance::Host, false));
    assert_eq!(classify("", "%node = load ptr, ptr %buffer  %p = load ptr, ptr %node"), (Provenance::Foreign, true));
    let stores = "%next = getelementptr ptr, ptr %buffer, i64 %n  store ptr null, ptr %next  store i64 0, ptr %next";
    let code = format!("{stores}  store ptr @ours, ptr %next  %p = load ptr, ptr %buffer");
    assert_eq!(classify("", &code), (Provenance::Foreign, true));
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// The regions of a kernel for a processor, and the id of that of each of its named pointers.
fn solve_flat(definitions: &str, code: &str) -> (Regions, HashMap<String, RegionId>) {
    let mut module = import_text(&format!(
        "{definitions}\ndefine spir_kernel void @test(ptr %buffer, i64 %n, i1 %c) {{\nentry:\n{code}\nret void\n}}"
    ));
    module.has_flat_pointers = true;
    let regions = Regions::solve(&module).unwrap();
    let mut ids = HashMap::new();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code() {
            let name = module.names.text(inst.origin.name).map(|name| name.to_string());
            ids.extend(name.zip(regions.of_inst((function, id)).map(|form| regions.region_id(form))));
        }
    }
    (regions, ids)
}

#[test]
fn a_cycle_shares_one_region_and_what_leaves_it_keeps_its_offset() {
    let count = 200;
    let variables = lines(count, |n| format!("@v{n} = internal global [4 x i32] zeroinitializer"));
    let choices = lines(count, |n| format!("%p{} = select i1 %c, ptr %p{n}, ptr @v{n}", n + 1));
    let code = format!(
        "br label %loop
        loop: %p0 = phi ptr [@v0, %entry], [%p{count}, %loop]
        {choices} br i1 %c, label %loop, label %done
        done: %member = getelementptr i8, ptr %p7, i64 4  %moved = select i1 %c, ptr %member, ptr null"
    );
    let (regions, ids) = solve_flat(&variables, &code);
    assert!((0..=count).all(|n| ids[&format!("p{n}")] == ids["p0"]));
    for (name, offset) in [("p0", 0), ("moved", 4)] {
        let region = &regions.regions[ids[name]];
        assert_eq!((region.targets.len(), region.offset()), (count, Congruence::exactly(offset)));
    }
}

#[test]
fn what_is_stored_through_an_integer_is_loaded_from_each_exposed_object() {
    let variables = lines(4, |n| format!("@v{n} = internal global ptr null"));
    let code = "%bits = ptrtoint ptr @v0 to i64  %sum = add i64 %bits, %n  %any = inttoptr i64 %sum to ptr
        %either = select i1 %c, ptr %any, ptr @v1
        store ptr @v2, ptr %either
        %exposed = load ptr, ptr @v0  %listed = load ptr, ptr @v1  %apart = load ptr, ptr @v3";
    let (regions, ids) = solve_flat(&variables, code);
    let counts = ["either", "exposed", "listed", "apart"].map(|name| regions.regions[ids[name]].targets.len());
    assert_eq!(counts, [2, 1, 1, 0]);
}

#[test]
fn regions_that_take_too_long_are_widened_and_lose_no_target() {
    let count = 3000;
    let variables = lines(count, |n| format!("@v{n} = internal global i32 0"));
    let choices = lines(count, |n| format!("%p{} = select i1 %c, ptr %p{n}, ptr @v{n}", n + 1));
    let (regions, ids) = solve_flat(&variables, &format!("%p0 = select i1 %c, ptr @v0, ptr null\n{choices}"));
    let [early, last] = [100, count].map(|n| &regions.regions[ids[&format!("p{n}")]]);
    assert_eq!((early.is_exact(), early.targets.len()), (true, 100));
    assert_eq!((last.is_exact(), last.targets.len()), (false, count));
}

#[test]
fn each_indirect_call_lists_the_functions_of_its_signature() {
    let module = import_text(
        "define internal void @takes(i32 %x) { ret void }
        define internal double @gives(double %x) { ret double %x }
        define spir_kernel void @test(i64 %n, i1 %c) {
          %either = select i1 %c, ptr @takes, ptr @gives
          %bits = ptrtoint ptr %either to i64  %sum = add i64 %bits, %n  %f = inttoptr i64 %sum to ptr
          call void %f(i32 1)  %x = call double %f(double 1.0)  call void %f(i32 2)
          ret void
        }",
    );
    let regions = Regions::of(&module).unwrap();
    let callees = regions.callees.0.values().flat_map(|targets| targets.callees.iter());
    let names: Vec<&str> = callees.map(|&callee| &*module.functions[callee].name).collect();
    assert_eq!(names, ["takes", "gives", "takes"]);
}
