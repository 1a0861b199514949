"""`elmtutor predict`: the user's own rows, with the model's answers beside them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from elmtutor.lab.cli import arguments, forecast
from elmtutor.lab.cli.console import say, tell, warn, warnings_as_notes
from elmtutor.outputs import check_outputs, writing

PURPOSE = "Add a model's answers to a sheet, or forecast from newer rows."
USAGE = "MODEL DATA"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model.npz, or the folder that holds it")
    add("data", type=Path, metavar="DATA", help="the sheet of new samples")
    add("--out", type=Path, metavar="FILE", help=".xlsx or .csv (default: DATA_predictions)")
    add("--probabilities", action="store_true", help="add a column for each class")
    arguments.add_dates(parser)
    arguments.add_reading(parser, training=False)


def run(args: Namespace) -> None:
    from elmtutor.forecasting import ELMForecaster
    from elmtutor.lab.evaluation.scores import score_labelled_rows
    from elmtutor.lab.sheets.matching import match, needs_of, read_features
    from elmtutor.lab.sheets.opening import naming, open_sheet, without_gaps
    from elmtutor.lab.sheets.predictions import answer, write_beside
    from elmtutor.models.model_file import load_model

    path = args.model / "model.npz" if args.model.is_dir() else args.model
    suffix = ".xlsx" if args.data.suffix.lower().startswith(".xls") else ".csv"
    out = args.out or Path(f"{args.data.stem}_predictions{suffix}")
    if out.suffix.lower() not in (".xlsx", ".csv"):
        raise ValueError(f"--out must name an .xlsx or .csv file, not {out.name!r}.")
    check_outputs([out], [path, args.data])
    model = load_model(path)
    if isinstance(model, ELMForecaster):
        forecast.carry_on(model, args, out)
        return
    if any(name in args for name in ("time", "group", "date_order", "gaps")):
        raise ValueError("--time, --group, --date-order and --gaps are for a model that forecasts.")
    needs = needs_of(model)
    if args.probabilities and not hasattr(model, "predict_proba"):
        raise ValueError("This model gives no probabilities. Leave out --probabilities.")
    reading = arguments.reading(args)
    as_trained = "impute" if needs.encoder and needs.encoder.impute else "refuse"
    drop, missing = reading.pop("drop", []), reading.pop("missing", as_trained)
    if missing == "impute":
        if needs.encoder is None:
            raise ValueError("This model cannot fill in gaps. Use --missing drop.")
        needs.encoder.set_params(impute=True)

    say(f"Reading {args.data.name}")
    with naming(args.data):
        sheet = open_sheet(args.data, **reading)
        dropped = sheet.select(drop)
        columns = match(needs, [c for c in sheet.columns if c.name not in dropped], sheet.notes)
        X = without_gaps(sheet, read_features(needs, columns, sheet.notes), missing)
    with warnings_as_notes(sheet.notes):
        answers = answer(model, needs, X, args.probabilities)
    score = []
    if needs.targets and all(name in columns for name in needs.targets):
        targets = [columns[name] for name in needs.targets]
        score = score_labelled_rows(model, targets, answers, sheet.notes)
    with writing([out], say) as (partial,):
        write_beside(partial, sheet, columns, answers)
    tell(sheet.notes)
    warn(sheet.notes)
    if score:
        say(*score)
    noun = "predictions" if len(answers) > 1 else "prediction"
    say(f"Wrote {len(answers):,} {noun} to {out}.")
