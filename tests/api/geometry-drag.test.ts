import { expect, test } from "vitest";
import { dragged } from "../../web/views/geometry/handles.ts";
import { dot, eyeAt, times } from "../../web/views/geometry/space.ts";

const [vector, eye, scale] = [[3.2, -0.8, 0.6], eyeAt(33, 30), 50];
const onScreen = (point) => [scale * dot(point, eye.right), -scale * dot(point, eye.up)];
const [x, y] = onScreen(vector);
const near = (values) => values.map((value) => expect.closeTo(value, 9));

test.each([0.1, 0.5, 2])(
  "a drag along the arrow to %d times its length only scales it, even if it wavers",
  (factor) => {
    for (const pixels of [0, 10, -10]) {
      const waver = pixels / Math.hypot(x, y);
      const by: [number, number] = [(factor - 1) * x - waver * y, (factor - 1) * y + waver * x];
      expect(dragged(vector, by, eye, scale)).toEqual(near(times(factor, vector)));
    }
  },
);

test("a drag across the arrow keeps the tip under the pointer", () => {
  expect(onScreen(dragged(vector, [-y, x], eye, scale))).toEqual(near([x - y, y + x]));
});

test("a drag past the origin does not flip the arrow", () => {
  expect(dot(dragged(vector, [-2 * x, -2 * y], eye, scale), vector)).toBeGreaterThan(0);
});
