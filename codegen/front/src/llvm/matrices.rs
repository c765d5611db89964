//! `llvm.matrix.*`. A matrix is a vector in column-major order, so row `r` of column `c` is lane `c × rows + r`.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::call::IntrinsicCall;
use super::memory::volatility;

/// A product is unrolled, so it may have at most this many multiplications.
const MOST_MULTIPLICATIONS: usize = 1 << 18;

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    let name = name.strip_prefix("matrix.")?;
    let number = |b: &Builder, value| b.as_bits(value).map(|number| number as usize);
    let lanes = match (name, args) {
        ("transpose", &[matrix, rows, columns]) => {
            let rows = number(b, rows)?;
            let columns = number(b, columns)?;
            let lanes = b.split_lanes(matrix);
            (0..rows * columns).map(|index| lanes[index % columns * rows + index / columns]).collect()
        }
        ("multiply", &[left, right, rows, inner, _]) => {
            multiply(b, ty, left, right, number(b, rows)?, number(b, inner)?)?
        }
        ("column.major.load", &[pointer, stride, is_volatile, rows, _]) => {
            let lane = b.types.lane(ty);
            let flags = volatility(b, is_volatile);
            let addresses = addresses(b, ty, pointer, stride, number(b, rows)?);
            b.with_flags(flags, |b| addresses.into_iter().map(|address| b.load(lane, address, 1)).collect())
        }
        ("column.major.store", &[matrix, pointer, stride, is_volatile, rows, _]) => {
            let addresses = addresses(b, b.ty(matrix), pointer, stride, number(b, rows)?);
            for (address, lane) in addresses.into_iter().zip(b.split_lanes(matrix)) {
                b.with_flags(volatility(b, is_volatile), |b| b.store(address, lane, 1));
            }
            return Some(b.undef(ty));
        }
        _ => return None,
    };
    Some(b.join_lanes(ty, &lanes))
}

fn multiply(b: &mut Builder, ty: TypeId, left: Value, right: Value, rows: usize, inner: usize) -> Option<Vec<Value>> {
    let count = b.types.lanes(ty) as usize;
    // LLVM's verifier lets the three matrices differ in their lanes, and gives that no meaning.
    let is_alike = [left, right].iter().all(|&matrix| b.types.lane(b.ty(matrix)) == b.types.lane(ty));
    if !is_alike || count * inner > MOST_MULTIPLICATIONS {
        return None;
    }
    let (times, plus) = if b.types.is_float(ty) { (FMul, FAdd) } else { (Mul, Add) };
    let left = b.split_lanes(left);
    let right = b.split_lanes(right);
    let mut lanes = Vec::new();
    for index in 0..count {
        let row = index % rows;
        let column = index / rows;
        let mut sum = b.binary(times, left[row], right[column * inner]);
        for step in 1..inner {
            let product = b.binary(times, left[step * rows + row], right[column * inner + step]);
            sum = b.binary(plus, sum, product);
        }
        lanes.push(sum);
    }
    Some(lanes)
}

/// The address of each lane. `stride` counts the elements from one column's start to the next.
fn addresses(b: &mut Builder, matrix: TypeId, pointer: Value, stride: Value, rows: usize) -> Vec<Value> {
    let size = b.types.size(b.types.lane(matrix)) as i64;
    let count = b.types.lanes(matrix) as usize;
    let address = |index: usize| {
        let row = (index % rows) as i64;
        let column = (index / rows) as i64;
        b.offset(pointer, row * size, &[(stride, column * size)][..usize::from(column != 0)])
    };
    (0..count).map(address).collect()
}
