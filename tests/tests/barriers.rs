//! The generator of kernels of many invocations and its reference judge the compiler, so they are checked here.

use spv_infer_tests::generate::barriers::kernel;
use spv_infer_tests::generate::barriers::syntax::{
    Array, Collective, Dialect, Ending, Expression, Kernel, LANE, Mask, Shuffle, Statement, THREAD, Variable,
};
use spv_infer_tests::generate::{bytes_from_seed, host};
use spv_infer_tests::oracle::Build;
use spv_infer_tests::oracle::threads::{Order, run};

const RESULT: Variable = Variable::Word(0);

fn kernel_of(body: Vec<Statement>) -> Kernel {
    Kernel {
        dialect: Dialect::Cuda,
        block: vec![4],
        grid: vec![1],
        warp_size: 32,
        needs_convergence: false,
        helpers: Vec::new(),
        body,
    }
}

/// What each of four threads writes.
fn outputs(body: Vec<Statement>, order: Order) -> Result<Vec<u32>, String> {
    run(&kernel_of(body), order).map(|expected| expected.out[..4].to_vec()).map_err(|error| format!("{error:#}"))
}

fn shuffle_xor(operand: Expression) -> Vec<Statement> {
    let shuffle = Statement::Shuffle {
        result: RESULT,
        shuffle: Shuffle::Xor,
        mask: Mask::Full,
        operand,
        amount: 1.into(),
        width: 32,
    };
    vec![shuffle, Statement::store_own(Array::Out, RESULT)]
}

fn first_thread_ends() -> Statement {
    Statement::when(!THREAD, vec![Statement::End(Ending::Trap)])
}

#[test]
fn lanes_meet_in_different_arms() {
    let arms = Statement::If { condition: LANE & 1, then: shuffle_xor(LANE + 10), otherwise: shuffle_xor(LANE + 20) };
    assert_eq!(outputs(vec![arms], Order::LowestFirst), Ok(vec![11, 20, 13, 22]));
}

#[test]
fn a_barrier_counts_those_that_have_not_ended() {
    let count = Statement::Collective { result: RESULT, collective: Collective::Count, operand: 1.into() };
    let body = vec![first_thread_ends(), count, Statement::store_own(Array::Out, RESULT)];
    assert_eq!(outputs(body, Order::HighestFirst), Ok(vec![0, 3, 3, 3]));
}

#[test]
fn the_reference_rejects_what_is_undefined() {
    let apart = Statement::If { condition: LANE & 1, then: shuffle_xor(LANE), otherwise: vec![Statement::Barrier] };
    for (body, fault) in [
        (vec![apart], "deadlock"),
        ([vec![first_thread_ends()], shuffle_xor(LANE)].concat(), "a lane that is not there"),
        (vec![Statement::store_own(Array::Out, Array::Slots.at(THREAD))], "has no value"),
    ] {
        let error = outputs(body, Order::LowestFirst).expect_err(fault);
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn the_two_orders_show_a_race() {
    let body = vec![Statement::store_own(Array::Out, Array::Out.at(THREAD ^ 1) + 1)];
    assert_eq!(outputs(body.clone(), Order::LowestFirst), Ok(vec![1, 2, 1, 2]));
    assert_eq!(outputs(body, Order::HighestFirst), Ok(vec![2, 1, 2, 1]));
}

/// `GENERATOR_SEEDS=100..600` checks other seeds. Shrinking cuts the bytes short, so half of the seeds do too.
#[test]
fn a_generated_kernel_has_one_result() {
    let seeds = std::env::var("GENERATOR_SEEDS").unwrap_or("0..70".into());
    let (start, end) = seeds.split_once("..").expect("a range of seeds");
    for seed in start.parse().unwrap()..end.parse().unwrap() {
        let bytes = bytes_from_seed(seed);
        let length = if seed % 2 == 0 { bytes.len() } else { seed as usize % 200 };
        let kernel = kernel(&bytes[..length], Build::of_seed(seed).dialect, &[]);
        let [first, second] = [Order::LowestFirst, Order::HighestFirst].map(|order| {
            run(&kernel, order).unwrap_or_else(|error| panic!("seed {seed}: {error:#}\n{}", kernel.source()))
        });
        assert!(first == second, "seed {seed} has a race:\n{}", kernel.source());
    }
}

#[test]
fn without_convergent_the_optimiser_copies_a_barrier() {
    let store = Statement::when(THREAD & 1, vec![Statement::store_own(Array::Out, THREAD)]);
    let kernel = kernel_of(vec![store.clone(), Statement::Barrier, store]);
    let barriers = |drops_convergent| {
        let ir =
            Build { dialect: Dialect::Cuda, level: 2, drops_convergent, reports_panics: false }.ir(&kernel).unwrap();
        host::verify(&ir).unwrap();
        ir.matches("call void @llvm.nvvm.barrier").count()
    };
    assert_eq!([false, true].map(barriers), [1, 2]);
}
