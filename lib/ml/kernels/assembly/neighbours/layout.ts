// Sizes and addresses, which lib/ml/neighbours/layout.ts describes and a `Desk` sets by name.
export let numericWidth: usize = 0;
export let codeWidth: usize = 0;
export let categoricalCount: usize = 0;
export let embeddedWidth: usize = 0;
export let headWidth: usize = 0;
export let axisCount: usize = 0;
export let levels: i32 = 0;
export let onlyCategories: bool = false;
export let scale: f64 = 1;
export let mismatch: f64 = 0;

export let fills: usize = 0;
export let centres: usize = 0;
export let factors: usize = 0;
export let keepMasks: usize = 0;
export let categoricals: usize = 0;
export let axes: usize = 0;
export let nextAxes: usize = 0;

export let bodies: usize = 0;
export let heads: usize = 0;
export let norms: usize = 0;
export let halfSquares: usize = 0;
export let firstMember: usize = 0;
export let pointAt: usize = 0;
export let slotOf: usize = 0;
export let byNorm: usize = 0;
export let storedLanes: usize = 0;
export let boxes: usize = 0;
export let levelStarts: usize = 0;

// This thread's own.
export let row: usize = 0;
export let otherRow: usize = 0;
export let embedded: usize = 0;
export let projected: usize = 0;
export let leafCopy: usize = 0;
export let queryHead: usize = 0;
export let products: usize = 0;
