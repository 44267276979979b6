import type { StreamProfile } from "normlab";

type Gradients = Partial<Pick<StreamProfile, "allStreamsGradient">>;

/** Where nothing reads x, its gradient is zero and says nothing, so charts show that of all the streams. */
export const streamGradientField = (measured: Gradients | undefined) =>
  measured?.allStreamsGradient ? "allStreamsGradient" : "streamGradient";

export const allStreamsNote = (label: string) =>
  `Nothing in ${label} reads x between its blocks, so its gradient is that of all its streams, summed.`;
