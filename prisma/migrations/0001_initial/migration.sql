-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateEnum
CREATE TYPE "Status" AS ENUM ('queued', 'running', 'succeeded', 'failed', 'cancelled');

-- CreateTable
CREATE TABLE "Dataset" (
    "id" TEXT NOT NULL,
    "serial" SERIAL NOT NULL,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "warnings" JSON NOT NULL DEFAULT '[]',
    "error" JSON,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),
    "options" JSON NOT NULL,
    "files" JSON NOT NULL,
    "profile" JSON,

    CONSTRAINT "Dataset_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Resample" (
    "id" TEXT NOT NULL,
    "serial" SERIAL NOT NULL,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "warnings" JSON NOT NULL DEFAULT '[]',
    "error" JSON,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),
    "datasetId" TEXT NOT NULL,
    "spec" JSON NOT NULL,
    "task" JSON NOT NULL,
    "before" JSON NOT NULL,
    "after" JSON,

    CONSTRAINT "Resample_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Experiment" (
    "id" TEXT NOT NULL,
    "serial" SERIAL NOT NULL,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "warnings" JSON NOT NULL DEFAULT '[]',
    "error" JSON,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMPTZ(3),
    "spec" JSON NOT NULL,
    "tasks" JSON NOT NULL,
    "total" INTEGER NOT NULL,
    "done" INTEGER NOT NULL DEFAULT 0,
    "failed" INTEGER NOT NULL DEFAULT 0,
    "results" JSON,

    CONSTRAINT "Experiment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ExperimentDataset" (
    "experimentId" TEXT NOT NULL,
    "datasetId" TEXT NOT NULL,

    CONSTRAINT "ExperimentDataset_pkey" PRIMARY KEY ("experimentId","datasetId")
);

-- CreateTable
CREATE TABLE "Trial" (
    "id" TEXT NOT NULL,
    "experimentId" TEXT NOT NULL,
    "serial" INTEGER NOT NULL,
    "task" INTEGER NOT NULL,
    "treatment" INTEGER NOT NULL,
    "learner" INTEGER NOT NULL,
    "repeat" INTEGER NOT NULL,
    "fold" INTEGER NOT NULL,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "warnings" JSON NOT NULL DEFAULT '[]',
    "error" JSON,
    "finishedAt" TIMESTAMPTZ(3),
    "outcome" JSON,

    CONSTRAINT "Trial_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Metric" (
    "trialId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "value" DOUBLE PRECISION,

    CONSTRAINT "Metric_pkey" PRIMARY KEY ("trialId","name")
);

-- CreateIndex
CREATE UNIQUE INDEX "Dataset_serial_key" ON "Dataset"("serial");

-- CreateIndex
CREATE UNIQUE INDEX "Resample_serial_key" ON "Resample"("serial");

-- CreateIndex
CREATE INDEX "Resample_datasetId_idx" ON "Resample"("datasetId");

-- CreateIndex
CREATE UNIQUE INDEX "Experiment_serial_key" ON "Experiment"("serial");

-- CreateIndex
CREATE INDEX "ExperimentDataset_datasetId_idx" ON "ExperimentDataset"("datasetId");

-- CreateIndex
CREATE UNIQUE INDEX "Trial_experimentId_serial_key" ON "Trial"("experimentId", "serial");

-- AddForeignKey
ALTER TABLE "Resample" ADD CONSTRAINT "Resample_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "Dataset"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ExperimentDataset" ADD CONSTRAINT "ExperimentDataset_experimentId_fkey" FOREIGN KEY ("experimentId") REFERENCES "Experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ExperimentDataset" ADD CONSTRAINT "ExperimentDataset_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "Dataset"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Trial" ADD CONSTRAINT "Trial_experimentId_fkey" FOREIGN KEY ("experimentId") REFERENCES "Experiment"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Metric" ADD CONSTRAINT "Metric_trialId_fkey" FOREIGN KEY ("trialId") REFERENCES "Trial"("id") ON DELETE CASCADE ON UPDATE CASCADE;
