"""What the Python package does without a browser."""

import json
import os
import unittest
from contextlib import chdir, redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nbclient
import nbformat
import numpy as np
import pandas as pd
from IPython.core.formatters import DisplayFormatter
from normlab import Figure, FigureError, study
from normlab._views import VIEWS


class Options(unittest.TestCase):
    def test_every_option_takes_its_own_default_back(self):
        for view, options in VIEWS.items():
            figure = Figure(view)
            defaults = {name: getattr(figure, name) for name in options}
            figure.update(**defaults)
            self.assertEqual({name: getattr(figure, name) for name in options}, defaults)
            self.assertEqual(set(options) & set(vars(Figure)), set())

    def test_values_become_the_text_of_attributes(self):
        for view, name, value, expected in [
            ("growth", "layers", np.int64(3), 3),
            ("growth", "layers", 3.0, 3),
            ("growth", "log", np.True_, True),
            ("growth", "std", np.float32(0.5), 0.5),
            ("growth", "y_max", "auto", "auto"),
            ("growth", "controls", ["layers", "input_length"], "layers, input-length"),
            ("growth", "input", pd.DataFrame({"a": [1, 2], "b": [0.5, 4]}), "[[1.0,0.5],[2.0,4.0]]"),
            ("growth", "input", [np.arange(2), (3, 4)], "[[0,1],[3,4]]"),
            ("gradients", "depths", range(2, 5), "2, 3, 4"),
            ("train", "runs", ("pre", "post warmup=5"), "pre; post warmup=5"),
        ]:
            self.assertEqual(getattr(Figure(view, **{name: value}), name), expected)

    def test_a_mistake_is_named_and_changes_nothing(self):
        figure = Figure("growth", seed=5)
        for options, error, words in [
            ({"layres": 3}, TypeError, "did you mean 'layers'"),
            ({"steps": 3}, TypeError, "growth view has no option 'steps'"),
            ({"layers": 0}, ValueError, "an integer from 1 to 4096, not 0"),
            ({"layers": 2.5}, ValueError, "not 2.5"),
            ({"layers": True}, TypeError, "not True"),
            ({"std": float("nan")}, ValueError, "not nan"),
            ({"log": "no"}, TypeError, "True or False"),
            ({"theme": "blue"}, ValueError, "one of"),
            ({"text": Path("book.txt")}, TypeError, "book.txt"),
            ({"input": np.array([[1, np.inf]])}, ValueError, "infinity"),
            ({"input": np.array([[1j]])}, TypeError, "real numbers"),
        ]:
            with self.assertRaisesRegex(error, words):
                figure.update(seed=6, **options)
        self.assertEqual(figure.seed, 5)
        for name in ["layres", "steps"]:
            self.assertRaises(AttributeError, setattr, figure, name, 3)
        self.assertRaisesRegex(ValueError, "did you mean 'gradients'", Figure, "gradient")


class WithNoBrowser(unittest.TestCase):
    def test_a_script_gets_the_numbers_and_follows_changes(self):
        figure = Figure("growth", layers=24, placements=["pre"])
        self.assertAlmostEqual(figure.to_pandas()["Pre-norm"][24], 19.48, 2)
        figure.layers = 3
        self.assertEqual(len(figure.result["runs"][0]["magnitudes"]), 4)

    def test_a_race_needs_no_button_and_its_script_no_race(self):
        self.assertEqual(Figure("train", layers=1, steps=3).result["step"], 3)
        with TemporaryDirectory() as folder:
            self.assertIn("import torch", Figure("train", steps=100_000).save_pytorch(folder).read_text("utf-8"))

    def test_what_the_engine_refuses_is_named(self):
        self.assertRaisesRegex(FigureError, "divide", Figure("gradients", heads=5).to_pandas)

    @patch.dict(os.environ, PATH="")
    def test_without_node_it_says_what_to_install(self):
        self.assertRaisesRegex(FigureError, "Node.js 20.19 or newer.*nodejs.org", Figure().to_pandas)
        self.assertRaisesRegex(RuntimeError, "Node.js 20.19 or newer.*nodejs.org", study, task="chains")

    @patch("normlab._widget.SILENCE_SECONDS", 0.1)
    @patch("normlab._widget.get_ipython")
    def test_a_kernel_turns_to_node_when_no_browser_answers(self, get_ipython):
        get_ipython().kernel = object()
        self.assertEqual(len(Figure(layers=2).to_pandas()), 4)

    def test_a_kernel_under_nbconvert_does_not_wait(self):
        code = "import normlab; normlab._widget.SILENCE_SECONDS = 1e9; len(normlab.Figure(layers=2).to_pandas())"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        self.assertEqual(nbclient.execute(notebook, timeout=120).cells[0].outputs[0].data["text/plain"], "4")

    def test_a_cell_result_keeps_the_metadata_that_colab_needs(self):
        figure = Figure()
        data, metadata = (
            figure.widget._repr_mimebundle_()[0],
            {"application/vnd.jupyter.widget-view+json": {"colab": 1}},
        )
        with patch.object(type(figure.widget), "_repr_mimebundle_", return_value=(data, metadata)):
            shown = DisplayFormatter().format(figure)
        self.assertEqual(shown, (data | {"text/plain": "<normlab.Figure 'growth'>"}, metadata))

    def test_a_closed_figure_says_so(self):
        figure = Figure()
        figure.close()
        self.assertRaisesRegex(FigureError, "closed", figure.to_pandas)


class Studies(unittest.TestCase):
    def setUp(self):
        self.enterContext(chdir(self.enterContext(TemporaryDirectory())))
        Path("corpus.txt").write_text("the cat sat on the mat. " * 50)

    def test_options_give_the_frames_and_the_files_that_a_study_file_does(self):
        wirings = {"None": "pre", "-my_idea": {"program": "y = norm(x)\nx = x + 0.5 * F(y)", "weight_decay": 1e-5}}
        sizes = {"model": {"width": 8, "context": 8}, "train": {"steps": 5, "learning_rate": 0.02}}
        found = study(text=Path("corpus.txt"), layers=np.arange(1, 2), seeds=2, wirings=wirings, quiet=True, **sizes)
        self.assertEqual(list(found.summary.wiring), list(wirings))
        tests = found.runs.query("stage == 'test'").pivot(index="seed", columns="wiring", values="loss")
        self.assertAlmostEqual(found.summary.difference[1], (tests["-my_idea"] - tests["None"]).mean(), 12)
        self.assertLess({"report.html", "figure.svg", "table.tex"}, set(os.listdir("study-results")))

        Path("again.yaml").write_text(json.loads((found.folder / "results.json").read_bytes())["settings"]["study"])
        with redirect_stderr(StringIO()) as progress:
            again = study("again.yaml", found.folder, jobs=1)
        self.assertIn("already", progress.getvalue())
        pd.testing.assert_frame_equal(again.summary, found.summary)

    def test_a_mistake_is_named(self):
        with self.assertRaisesRegex(ValueError, '^wirings.1. must be .*did you mean "post".$'):
            study(text="corpus.txt", wirings=["pre", "pots"])
        self.assertRaisesRegex(ValueError, "no file", study, "lost.yaml")
        self.assertRaises(TypeError, study, "a.yaml", seeds=3)


if __name__ == "__main__":
    unittest.main()
