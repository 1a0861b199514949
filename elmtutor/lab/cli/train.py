"""`elmtutor train`: read, split, fit, score, and write the model with its report."""

from argparse import ArgumentParser, Namespace
from functools import partial

from elmtutor.lab.cli import arguments
from elmtutor.lab.cli.arguments import ACTIVATIONS, count, penalty, share
from elmtutor.lab.cli.console import say, warn, warnings_as_notes, write_files, write_json
from elmtutor.outputs import check_outputs

PURPOSE = "Train a model on a sheet, and report on it."
USAGE = "[DATA]"
FILES = ["model.npz", "metrics.json", "report.html"]
SOLVERS = ["ridge", "pinv", "adam", "admm", "lbfgs", "sta", "sta-warm"]
OPTIMIZERS = ["pso", "ga", "gwo", "ssa", "de", "sta"]
KERNELS = ["gaussian", "laplace", "manhattan", "polynomial", "linear"]


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_training_data(parser, "run", FILES)
    add = parser.add_argument_group("the model").add_argument
    add(
        "--model", choices=["elm", "kernel", "swarm", "blend"], default="elm", help="(default: elm)"
    )
    add("--neurons", type=count, metavar="N", help="size of the hidden layer (default: 100)")
    add("--activation", choices=ACTIVATIONS, help="the neurons' function (default: sigmoid)")
    add("--alpha", type=penalty, help="the penalty, or loo to choose it (default: loo)")
    add("--solver", choices=SOLVERS, help="how to find the output weights (default: ridge)")
    add("--iterations", type=count, metavar="N", help="for an iterative solver or a swarm")
    add("--optimizer", choices=OPTIMIZERS, help="what searches a swarm's layer (default: pso)")
    add("--population", type=count, metavar="N", help="the size of a swarm (default: 20)")
    add("--kernel", choices=KERNELS, help="for --model kernel (default: gaussian)")
    add("--tune", action="store_true", help="choose the settings from the training rows")
    add("--reduce", choices=["pca", "lda"], help="make fewer features first")
    add("--components", type=_components, metavar="N", help="how many, or PCA's share of variance")
    add("--refit", action="store_true", help="after testing, learn from every row")
    arguments.add_report(parser)
    arguments.add_reading(parser, training=True)


def run(args: Namespace) -> None:
    from elmtutor.lab.cli.recipe import Recipe
    from elmtutor.lab.report.document import files_of
    from elmtutor.lab.report.words import Words
    from elmtutor.models.model_file import save_model

    recipe, words = Recipe(args), Words(args.lang)
    check_outputs([args.out / name for name in FILES], recipe.source.files)
    done, model = recipe.train()
    with warnings_as_notes(done.findings):
        report = files_of(done.data, done.blocks(words), words, args.figures)
    say("", *done.summary(), "")
    warn(done.notes)
    files = {
        "model.npz": partial(save_model, model),
        "metrics.json": partial(write_json, done.metrics()),
    }
    write_files(args.out, {**files, **report}, recipe.source.files)


def _components(text: str) -> float | str | None:
    return count(text) if text.isdigit() else share(text)
