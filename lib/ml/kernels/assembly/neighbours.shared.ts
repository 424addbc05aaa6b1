// The kernel of lib/ml/neighbours. Each thread has its own instance, and all work on one memory.
export * from "./neighbours/layout";
export { addToNextAxes, adoptNextAxes, embed, fillRow, placePoint, rowsAreEqual } from "./neighbours/points";
export { scanFarthest, beginPeaks, scanPeaks, searchTree } from "./neighbours/scans";
export { beginList, finishList, fixRadius, groupRadius } from "./neighbours/shortlist";
export { arrangeSlots, emptyTree, halveSlots, storeSlots } from "./neighbours/tree";
