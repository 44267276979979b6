// The rest of the module: statistics, findings, the paper's model, descriptions and readers.
import { batchOf, deepFields, digest, LATER_PRESETS, named, PRESETS, SHAPE, TEXT } from "./support.ts";

function measureStatistics(lab) {
  const x = lab.randn([5, 7], { seed: 3, skip: 2, std: 2 });
  return deepFields({
    summary: lab.summarize(x),
    histograms: [lab.histogram(x), lab.histogram(x, { bins: 3, min: -1, max: 2 })],
    meanAndStd: lab.meanAndStd([1, 2, 3].map((seed) => lab.randn([4], { seed }).data)),
    fit: lab.fitPowerLaw([1, 2, 5, 9], [3, 4.5, 6, 11]),
  });
}

async function measureFindings(lab, placement) {
  const { findings, xiong } = lab;
  const growth = lab.activationGrowth({ placement, layers: 12 });
  const run = { ...(await lab.profile({ text: TEXT, model: { ...SHAPE, placement }, seeds: 3 })), seeds: 3 };
  return deepFields({
    overflowLayer: [growth.magnitudes, [1, Number.NaN]].map(findings.overflowLayer),
    sameMagnitude: [1.01, 1.03].map((size) => findings.sameMagnitude(1, size)),
    streamTrend: findings.streamTrend(growth),
    gradientTrend: findings.gradientTrend(run),
    slopeTrend: [-0.2, 0.1, 0.2, Number.NaN].map(findings.slopeTrend),
    tokensCollapsed: findings.tokensCollapsed(run.mean),
    varianceExcess: findings.varianceExcess(run.mean),
    largestToken: findings.largestToken({
      tokenStream: [
        [1, 2, 3],
        [9, 1, 2],
      ],
    }),
    errorCauses: findings.errorCauses(lab.precision({ placement, layers: 60 })),
    memorised: [2, 4].map((heldOutLoss) =>
      findings.memorised({ verdict: "learning", heldOutLoss, letterFrequencyLoss: 3 }),
    ),
    layersOutsideBounds: xiong.layersOutsideBounds(run),
    paper: lab.profileXiong({ placement, layers: 3, width: 7, context: 5, seed: 2 }),
  });
}

function measureDescriptions(lab) {
  const { defaultText, limits, modelOptions, parseWiring, wiringProgram, xiong } = lab;
  const model = { vocab: 13, ...SHAPE };
  const works = [
    ...["step", "profile", "forward"].map((work) => ({ work, model, batchSize: 3 })),
    ...["activationGrowth", "residualDecomposition", "precision"].map((work) => ({ work, layers: 5 })),
  ];
  // An estimate's bytes and seconds follow the engine as it improves.
  const estimates = works.map((work) => lab.estimate(work));
  using fromObject = lab.createModel({
    ...model,
    placement: { program: wiringProgram({ sumNorm: true, skipScale: 2 }) },
  });
  const namesOf = (list, count) => list.slice(0, count).map(({ name }) => name);
  return {
    limits: Object.fromEntries(Object.keys(limits).map((name) => [name, typeof limits[name]])),
    modelOptions: Object.fromEntries(
      Object.entries(modelOptions).map(([name, option]) => [name, option.default ?? null]),
    ),
    catalogue: namesOf(lab.catalogue(), PRESETS.length + LATER_PRESETS.length),
    placements: namesOf(lab.placements()),
    defaultText: digest(defaultText),
    text: deepFields(lab.describeText(TEXT)),
    model: deepFields(lab.describeModel(model)),
    flops: estimates.map(({ flops }) => flops),
    estimate: Object.fromEntries(Object.entries(estimates[0]).map(([name, value]) => [name, typeof value])),
    parseWiring: parseWiring("custom:input-norm:skip-scale=1.5:learned-scale=block"),
    wiringProgram: digest(fromObject.forward(batchOf(1, 5, 13))),
    xiong: [xiong.gradientSlope, xiong.meanSquareBounds(6)],
  };
}

function measureReaders(lab) {
  const sentence = "“Call me Ishmael,” he said. Où est la baleine? Déjà partie…\r\n";
  const windows = Buffer.from("\x93Call me Ishmael,\x94 he said. Où est la baleine? Déjà partie\x85\r\n", "latin1");
  const marked = Buffer.from(`\ufeff${sentence}`, "utf16le");
  const texts = [Buffer.from(sentence), marked, Buffer.from(marked).swap16(), windows];
  const matrices = [
    "a;b\n1,5;2\n-3;4e2",
    "[[1, 2], [3, 4.5]]",
    "tensor([[1., 2.],\n [3., 4.]])",
    "id,x,y\nA,1,2\nB,3,4",
  ];
  return deepFields({
    texts: texts.map((bytes) => lab.readText(bytes)),
    matrices: matrices.map((text) => lab.readMatrix(text)).map(({ tensor, format }) => ({ tensor, format })),
  });
}

export const analysisCases = [
  named("statistics", {}, measureStatistics),
  ...["pre", "post", "none"].map((placement) => named("findings", placement, measureFindings)),
  named("descriptions", {}, measureDescriptions),
  named("readers", {}, measureReaders),
];
