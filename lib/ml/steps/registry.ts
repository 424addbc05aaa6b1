import { allKnn } from "../samplers/cleaning/all-knn.ts";
import { condensedNn } from "../samplers/cleaning/condensed-nn.ts";
import { enn } from "../samplers/cleaning/enn.ts";
import { ncr } from "../samplers/cleaning/ncr.ts";
import { oss } from "../samplers/cleaning/oss.ts";
import { outputEnn } from "../samplers/cleaning/output-enn.ts";
import { repeatedEnn } from "../samplers/cleaning/repeated-enn.ts";
import { tomek } from "../samplers/cleaning/tomek.ts";
import { adasyn } from "../samplers/over/adasyn.ts";
import { borderlineSmote } from "../samplers/over/borderline-smote.ts";
import { kmeansSmote } from "../samplers/over/kmeans-smote.ts";
import { ros } from "../samplers/over/ros.ts";
import { smote } from "../samplers/over/smote.ts";
import { svmSmote } from "../samplers/over/svm-smote.ts";
import { clusterCentroids } from "../samplers/under/cluster-centroids.ts";
import { nearMiss } from "../samplers/under/near-miss.ts";
import { rus } from "../samplers/under/rus.ts";
import type { Step } from "./step.ts";

/** Every step. The API schema, `GET /methods`, the reference page and the contract tests all follow this list. */
export const steps: Step[] = [
  ros,
  smote,
  adasyn,
  borderlineSmote,
  svmSmote,
  kmeansSmote,
  rus,
  nearMiss,
  clusterCentroids,
  enn,
  repeatedEnn,
  allKnn,
  tomek,
  oss,
  condensedNn,
  ncr,
  outputEnn,
];
