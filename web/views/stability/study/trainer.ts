import type { StudyTrainer } from "normlab";
import { jobsIn, type Work } from "../../../kit/index.ts";

const jobs = jobsIn<typeof import("../jobs.ts")>("stability");

/** Trains a study's runs on the page's workers, or on the command's. */
export async function trainerOn(work: Work): Promise<StudyTrainer> {
  return {
    engine: await work.run(jobs.engine, null),
    jobs: work.cores,
    train: (job, signal) => work.run(jobs.studyRun, job, { signal }),
  };
}
