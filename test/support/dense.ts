/** Solves Ax = b by Gaussian elimination with partial pivoting: the plain twin of every iterative solver. */
export function denseSolve(rows: number[][], b: number[]): number[] {
  const n = b.length;
  const augmented = rows.map((row, i) => Float64Array.from([...row, b[i]]));

  for (let k = 0; k < n; k++) {
    let best = k;
    for (let i = k + 1; i < n; i++) if (Math.abs(augmented[i][k]) > Math.abs(augmented[best][k])) best = i;
    [augmented[k], augmented[best]] = [augmented[best], augmented[k]];
    const pivotRow = augmented[k];
    if (pivotRow[k] === 0) throw new Error('the dense matrix is singular');
    for (const row of augmented.slice(k + 1)) {
      const factor = row[k] / pivotRow[k];
      if (factor !== 0) for (let j = k; j <= n; j++) row[j] -= factor * pivotRow[j];
    }
  }

  const x = new Array<number>(n);
  for (let i = n - 1; i >= 0; i--) {
    let rest = augmented[i][n];
    for (let j = i + 1; j < n; j++) rest -= augmented[i][j] * x[j];
    x[i] = rest / augmented[i][i];
  }
  return x;
}
