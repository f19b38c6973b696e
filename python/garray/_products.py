"""Products of dense arrays and sparse matrices."""

from itertools import accumulate
from typing import Any, Literal

import numpy as np

from garray import _core, _values
from garray._array import Array, require_array
from garray._distribution import Distribution
from garray._sparse import SparseMatrix
from garray._values import Shape

MatrixOp = Literal["N", "T", "C"]
Operand = Array | SparseMatrix


def _shape_under(operand: Operand, op: MatrixOp) -> Shape:
    _values.choose(_core.MatrixOp, "an op", op)
    if operand.ndim > 2:
        raise NotImplementedError(f"matmul takes one or two dimensions, not {operand.shape}")
    if operand.ndim == 1 and op != "N":
        raise ValueError("a vector takes no op")
    return operand.shape if op == "N" else operand.shape[::-1]


def _result_type(a: Operand, b: Operand) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.result_type(a.dtype, b.dtype)
    sparse = [each for each in (a, b) if isinstance(each, SparseMatrix)]
    if len(sparse) == 2:
        raise NotImplementedError("garray has no product of two sparse matrices")
    if sparse and dtype != sparse[0].dtype:
        raise TypeError(
            f"the product would be {dtype}, but the matrix holds {sparse[0].dtype}: "
            f"pass dtype='{dtype}' where you make the matrix"
        )
    if not sparse and dtype.char not in "fdFD":
        raise TypeError(f"a dense product takes real or complex arrays, not {dtype}: use astype")
    if not sparse and not hasattr(_core, "multiply"):
        raise NotImplementedError(
            "garray was built without a BLAS: install one, and then garray again"
        )
    return dtype


def _by_rows(rows: Distribution, shape: Shape, ranks: int) -> Distribution:
    """The distribution of an array of `shape` whose rows lie as `rows` says."""
    if len(shape) == 1:
        return rows
    counts = (sum(key[0].stop - key[0].start for key in rows.owned(rank)) for rank in range(ranks))
    return Distribution.irregular([0, *accumulate(counts)], [0, shape[1]])


def _multiply_sparse(
    matrix: SparseMatrix, op: MatrixOp, x: Array, out: Array | None, alpha: Any, beta: Any
) -> Array:
    rows = matrix.row_distribution if op == "N" else matrix.column_distribution
    shape = rows.shape + x.shape[1:]
    if out is None:
        layout = _by_rows(rows, shape, matrix.team.size)
        out = Array(shape, matrix.dtype, team=matrix.team, distribution=layout)
    if matrix._transposed:
        op = "T" if op == "N" else "N"
    options = _core.MultiplyOptions(alpha, beta, _core.MatrixOp[op], _core.MatrixOp.N)
    matrix._core.multiply(x._core, out._core, options)
    return out


def matmul(
    a: Operand,
    b: Operand,
    out: Array | None = None,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    op_a: MatrixOp = "N",
    op_b: MatrixOp = "N",
) -> Any:
    """Collective. `alpha * op_a(a) @ op_b(b) + beta * out`, in `out` or in a new Array.

    The operands have one or two dimensions, as in NumPy, and any distributions. One of them may be
    a SparseMatrix. Its dtype must then hold the array's, the array takes no op, and "C" is for a
    matrix that comes first. Otherwise they are real or complex.

    Args:
        a: An Array or a SparseMatrix.
        b: Likewise.
        out: An Array of the product's shape and dtype, other than `a` and `b`. In a loop it saves
            making one each time.
        alpha: A number.
        beta: A number, which goes with `out`.
        op_a: "N" for none, "T" for the transpose, or "C" for the conjugate transpose.
        op_b: Likewise.
    """
    ours = [each for each in (a, b) if isinstance(each, (Array, SparseMatrix))]
    team = (ours[0] if ours else require_array(a)).team
    with team._together("matmul") as facts:
        for each in (a, b):
            if not isinstance(each, SparseMatrix):
                require_array(each)
        left, right = _shape_under(a, op_a), _shape_under(b, op_b)
        if left[-1] != right[0]:
            raise ValueError(f"the shapes do not match: {left} times {right}")
        shape = left[:-1] + right[1:]
        if not shape and (out is not None or alpha != 1):
            raise ValueError("the product of two vectors is a number, and takes no out or alpha")
        dtype = _result_type(a, b) if shape else np.dtype(complex)
        if out is None and beta != 0:
            raise ValueError("beta goes with out")
        if out is not None and (require_array(out).shape, out.dtype) != (shape, dtype):
            raise ValueError(
                f"out is {out.shape} of {out.dtype}, but the product is {shape} of {dtype}"
            )
        for matrix, op, other_op in ((a, op_a, op_b), (b, op_b, op_a)):
            conjugates = op == "C" and dtype.kind == "c"
            if isinstance(matrix, SparseMatrix) and (
                other_op != "N" or (conjugates and (matrix._transposed or matrix is b))
            ):
                raise NotImplementedError(
                    'a sparse product takes no op for its array, and "C" only for a matrix that '
                    "comes first and is not a `.T`"
                )
        factors = [_values.dense(_values.exactly(each, dtype)) for each in (alpha, beta)]
        if any(each.ndim > 0 for each in factors):
            raise TypeError("alpha and beta are numbers")
        facts += [shape, dtype, out is None]

    if isinstance(a, SparseMatrix):
        return _multiply_sparse(a, op_a, require_array(b)._as(dtype), out, *factors)
    if isinstance(b, SparseMatrix):
        flipped: MatrixOp = "T" if op_b == "N" else "N"
        if a.ndim == 1:
            return _multiply_sparse(b, flipped, a._as(dtype), out, *factors)
        before = None if out is None else out.transpose()
        product = _multiply_sparse(b, flipped, a._as(dtype).transpose(), before, *factors)
        if out is None:
            return product.transpose()
        _core.permute(product._core, out._core, (1, 0))
        return out
    if not shape:
        return a.dot(b)
    out = Array(shape, dtype, team=team) if out is None else out
    options = _core.MultiplyOptions(
        factors[0], factors[1], _core.MatrixOp[op_a], _core.MatrixOp[op_b]
    )
    _core.multiply(a._as(dtype)._core, b._as(dtype)._core, out._core, options)
    return out
