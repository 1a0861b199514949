"""Mark a reader's answers to the book's exercises.

The exercise "ex-01-hard-steps" is marked by the function `ex01_hard_steps`. Such a function
returns the reason why an answer is right, or raises `Wrong` with a hint.
"""

from elmtutor.exercises import advanced, tutorial
from elmtutor.exercises.marking import Unanswered, Wrong, require_filled


def check_answer(exercise: str, *answers: object) -> None:
    """Print whether the answer to an exercise is right, and why. No answer stops the notebook.

    >>> check_answer("ex-01-no-activation", ...)
    No answer yet. Put yours in place of the three dots, and run this cell again.
    """
    name = exercise.replace("ex-", "ex", 1).replace("-", "_")
    mark = getattr(tutorial, name, None) or getattr(advanced, name, None)
    if mark is None:
        raise ValueError(
            f"There is no check for {exercise!r}. If you have not changed that name, install the "
            "elmtutor that came with this notebook."
        )
    try:
        require_filled(answers)
        print("Right.", mark(*answers))
    except Unanswered:
        print("No answer yet. Put yours in place of the three dots, and run this cell again.")
    except Wrong as hint:
        print("Not right yet.", hint)
    except Exception as error:  # an answer can be any object at all
        print(f"Not right yet. Using your answer gave {type(error).__name__}: {error}")
