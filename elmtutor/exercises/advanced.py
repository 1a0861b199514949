"""The checks from Part III on: STA-ELM, and beyond."""

import pickle

import numpy as np
from scipy.spatial.distance import cdist

from elmtutor.core.direct import ridge
from elmtutor.core.sizing import grow
from elmtutor.exercises.marking import array, call, choice, number, pair, require

# Chapter 14. The state transition algorithm.


def ex14_zero(answer: object) -> str:
    movers = number(answer)
    require(movers != 1, "Do you mean rotation? Its step holds Rx. Work that out for x = (0, 0).")
    require(movers == 0, "Put x = (0, 0) into each formula. What multiplies the random numbers?")
    return "Every step is multiplied by x, so sta_minimize refuses to start at zero."


def ex14_one_operator(answer: object) -> str:
    require(
        choice(answer, "rotation", "expansion", "axesion") == "rotation",
        "That one can jump far. The dents are 1 apart: compare this with each cloud's size.",
    )
    return "Its steps are too short to reach the bottom of the next dent."


def ex14_turn(objective: object, finds_it: object) -> str:
    rng = np.random.default_rng(0)
    X, Q = rng.normal(size=(3, 10)), np.linalg.qr(rng.normal(size=(10, 10)))[0]
    X[0] = 1
    heights, Z = array(call(objective, X, Q), (3,)), (X - 1) @ Q
    require(abs(heights[0]) < 1e-6, "The value at (1, …, 1) should be 0. Subtract before you turn.")
    require(
        np.allclose(heights, np.sum(Z**2 + 10 - 10 * np.cos(2 * np.pi * Z), axis=1)),
        "The minimum is in the right place. The points are rows, so Q goes on their right.",
    )
    require(choice(finds_it, "yes", "no") == "no", "The objective is right. Does STA end near 0?")
    return "The dents do not lie along the axes, so axesion cannot hop between them."


def ex14_fit(answer: object) -> str:
    t, y = np.linspace(0, 5, 10), np.linspace(-1, 1, 10)
    error = number(call(answer, np.array([2.0, 3.0]), t, y))
    squares = (2 * np.sin(3 * t) - y) ** 2
    require(not np.isclose(error, squares.sum()), "That is the sum. Divide it by the count.")
    require(
        np.isclose(error, squares.mean()),
        "Take a from p[0] and ω from p[1]. Square each difference, and only then take the mean.",
    )
    return "This error has many valleys along ω, so a search that only goes downhill gets stuck."


# Chapter 15. STA-ELM.


def ex15_regression(answer: object) -> str:
    require(
        choice(answer, "pinv", "sta", "ridge", "sta-warm") == "pinv",
        "There are 100 neurons for about 300 noisy rows. Which solver fits them most closely?",
    )
    return "The lowest training error overfits. A search that stops early acts like a penalty."


def ex15_convex(answer: object) -> str:
    gap = number(call(answer, lambda x: np.sum(x**2), np.array([0.0, 1]), np.array([4.0, 1])))
    require(gap != -4, "Subtract the other way round: a convex function has a positive gap.")
    require(gap == 4, "Average f(a) and f(c). Then subtract f at the average of a and c.")
    return "For the cross-entropy this gap is never negative, so it has a single valley."


def ex15_two_classes(answer: object) -> str:
    require(
        choice(answer, "yes", "no") == "no", "Compare the two final losses. How close are they?"
    )
    return "Only the difference between a neuron's two weights matters, and stretching can set it."


# Chapter 16. The rivals.


def ex16_damped_jacobi(growth: object, damping: object) -> str:
    H = np.random.default_rng(0).uniform(size=(30, 12))
    A = H.T @ H
    largest = np.linalg.eigvals(A / np.diag(A)).real.max()
    factor = number(np.real(np.asarray(call(growth, A))))  # eigenvalues may come as complex
    require(not np.isclose(factor, largest), "That is λ itself. The step's matrix is I − D⁻¹A.")
    require(
        np.isclose(abs(factor), largest - 1),
        "Look at growth. Divide each row of A by its diagonal entry before you take eigenvalues.",
    )
    require(
        0 < number(np.real(np.asarray(call(damping, A)))) * largest < 1.999,
        "Look at damping. With a number c, the error is multiplied by 1 − cλ. That must shrink it.",
    )
    return "The worst part of the error grows by λ − 1, and any damping below 2 / λ makes it fall."


def ex16_misprint(answer: object) -> str:
    require(
        choice(answer, "decay", "rate", "both") == "rate",
        "Change only the decay, to 0.9. How much of the gap to ridge's loss does that close?",
    )
    return "In 200 steps of 0.001, a weight cannot travel far enough, whatever the decay."


def ex16_refit(answer: object) -> str:
    rng = np.random.default_rng(0)
    H, T, beta = rng.uniform(size=(20, 5)), rng.normal(size=(20, 2)), rng.normal(size=(5, 2))
    beta[[0, 3]] = beta[1, 0] = 0
    kept, new = beta.any(axis=1), array(call(answer, H, T, beta, 0.5), beta.shape)
    require((new.any(axis=1) == kept).all(), "Keep a neuron if any weight in its row is not zero.")
    require(
        np.allclose(new[kept], ridge(H[:, kept], T, 0.5)),
        "The neurons are right. Remove the other columns of H first, and then call ridge.",
    )
    return "The penalty chooses the neurons, and ridge undoes the shrinking of their weights."


# Chapter 17. Re-running the paper.


def ex17_choose_on_test(answer: object) -> str:
    require(choice(answer, "yes", "no") == "no", 'Use at_best_size with by="test". Look at Magic.')
    return "Peeking flatters both methods, and by less than the gaps on Avila and Magic."


def ex17_paired(answer: object) -> str:
    theirs = np.linspace(80, 99, 100)
    mean, error = map(number, pair(call(answer, theirs + np.tile([0, 2], 50), theirs)))
    require(np.isclose(mean, 1), "Subtract theirs from ours, seed by seed, and take the mean.")
    require(
        abs(error - 0.1) < 0.002,
        "Divide the standard deviation of the differences by the square root of their number.",
    )
    return "Subtracting within each seed cancels the luck of the split."


def ex17_exponent(answer: object) -> str:
    require(0.9 < number(answer) < 1.35, "Fit a line to the logarithms, for 100 neurons only.")
    return "The time grows about in proportion to the rows, not to their square."


# Chapter 18. Images.


def ex18_grid(answer: object) -> str:
    require(number(answer) == 4, "Does a digit's place in the frame say which digit it is?")
    return "Position is pure noise here, so the grid that keeps most of it does worst."


def ex18_scramble(answer: object) -> str:
    require(
        choice(answer, "helps", "changes nothing", "hurts") == "hurts",
        "A filter reads neighbouring pixels. Are they still neighbours?",
    )
    return "Filters help because they assume something about images, and scrambling makes it false."


def ex18_few_images(answer: object) -> str:
    require(
        0.22 < number(answer) < 0.32, "Draw both scores with rng.binomial(156, p), and compare."
    )
    return "On so few images, the worse model ties or wins about one time in four."


# Chapter 19. The ELM family.


def ex19_sorted_rows(answer: object) -> str:
    require(
        choice(answer, "lower", "same", "higher") == "same",
        "Think of what partial_fit keeps. Then compare the output_weights_ of the two models.",
    )
    return "The fit depends only on two sums, and a sum does not depend on the order of its terms."


def ex19_weights(answer: object) -> str:
    H, T = np.random.default_rng(0).normal(size=(12, 4)), np.eye(3).repeat([7, 3, 2], axis=0)
    beta = array(call(answer, H, T, 0.5), (4, 3))
    weight = 12 / (3 * T @ T.sum(axis=0))[:, None]

    def rows_times(factor: np.ndarray) -> bool:
        return np.allclose(beta, ridge(factor * H, factor * T, 0.5))

    require(not rows_times(weight), "Least squares squares each row, and your factor with it.")
    require(not rows_times(np.sqrt(weight / 4)), "Nearly. The weights need the factor M / K.")
    require(rows_times(np.sqrt(weight)), "Scale the rows of both H and T. Take M and K from T.")
    return "Each class has the same total weight, and the weights average 1."


def ex19_goal(answer: object) -> str:
    rng = np.random.default_rng(0)
    H, T = rng.normal(size=(30, 200)), rng.normal(size=(30, 1))
    for target, tries in [(0.3, 1), (0.5, 5)]:
        require(
            number(call(answer, H, T, target, tries))
            == len(grow(H, T, goal=target, tries=tries)[0]),
            "Pass on both goal and tries. grow returns three things: count the first.",
        )
    return "With more tries, each neuron is the best of more, so fewer neurons reach the goal."


# Chapter 20. Speed and scale.


def ex20_budget(many_rows: object, few_rows: object) -> str:
    for M, answer in [(16_000, many_rows), (4000, few_rows)]:
        small, large = (M * N * (16 + N / 2 + 26) + N**3 / 6 for N in (1000, 4000))
        require(
            abs(number(answer) - large / small) < 0.1,
            f"Look at {M:,} rows. Add up all three steps for each size, and divide the totals.",
        )
    return "The sums grow with N². With fewer rows, the N³ of the solve begins to count."


def ex20_dual(function: object, times_fewer: object) -> str:
    rng = np.random.default_rng(0)
    H, T = rng.normal(size=(5, 12)), rng.normal(size=(5, 2))
    require(
        np.allclose(array(call(function, H, T, 0.5), (12, 2)), ridge(H, T, 0.5)),
        "Your β differs from ridge's. Add α to the diagonal only, and use @ for every product.",
    )
    require(number(times_fewer) == 100, "The function is right. Count rows × columns, for each.")
    return "Both forms give the same β, so choose the one with the smaller matrix."


def ex20_two_labs(message: object, combine: object) -> str:
    rng = np.random.default_rng(0)
    H, T = rng.normal(size=(200, 4)), rng.normal(size=(200, 2))
    small, large = call(message, H[:10], T[:10]), call(message, H[10:], T[10:])
    require(
        len(pickle.dumps(large)) < 2 * len(pickle.dumps(small)),
        "Your message grows with the number of rows, so it must hold the rows themselves.",
    )
    require(
        np.allclose(array(call(combine, small, large, 0.5), (4, 2)), ridge(H, T, 0.5)),
        "That is not the β of all the rows. Join the messages first, then add α and solve once.",
    )
    return "The two sums over rows are all that ridge needs, whoever adds them up."


# Chapter 21. When to use an ELM.


def ex21_leak(design: object, fooled: object) -> str:
    require(
        choice(design, "anchored", "gradient", "neither") == "gradient",
        "Compare each error with 0.25. Does a design see the labels before a row is left out?",
    )
    require(
        choice(fooled, "yes", "no") == "no",
        "The design is right. In cv_results_, an error of 1 is that of always answering the mean.",
    )
    return "The labels leak into the neurons. The contest draws them without its validation rows."


def ex21_boosting(answer: object) -> str:
    require(
        choice(answer, "boosting", "ELM", "neither") == "boosting",
        "Turn the training and the test rows by the same matrix. Which model needs the old axes?",
    )
    return "A tree splits on one column at a time, but a neuron can face in any direction."


def ex21_linear(answer: object) -> str:
    require(
        choice(answer, "gap", "spread") == "spread",
        "Give both models the same folds, and print the mean and the std of each one's scores.",
    )
    return "These data cannot tell the two models apart, so report the simpler one."


# Chapter 22. A score you can trust.


def ex22_shared(answer: object) -> str:
    groups, train, test = np.array([7, 7, 7, 8, 8, 9, 9, 5]), np.r_[0, 3, 5, 6], np.r_[1, 2, 4, 7]
    count = number(call(answer, groups, train, test))
    require(count != 0, "No row is on both sides. Look up the group of each row first.")
    require(count == 2, "Count each group once, however many of its rows are divided.")
    return "Any count above zero means that the test can be passed from memory."


def ex22_rows(answer: object) -> str:
    require(800 < number(answer) < 950, "Set 2√(p(1 − p) / n) equal to 0.02, and solve for n.")
    return "The interval shrinks only with the square root of the number of rows."


def ex22_shift(answer: object) -> str:
    require(
        choice(answer, "same", "higher", "lower") == "lower",
        "Where do the left-out errors come from? Count the far rows inside their intervals.",
    )
    return "The promise holds only for new rows from the same source as the training rows."


# Chapter 23. Swarm-tuned ELMs.


def ex23_climb(answer: object) -> str:
    def f(points: np.ndarray) -> np.ndarray:
        return np.sum((points - 0.5) ** 2, axis=-1)

    rng = np.random.default_rng(0)
    best, history = pair(call(answer, f, rng.uniform(-1, 0, (10, 5)), 40, rng))
    point, values = array(best, (5,)), array(history, (40,))
    require((np.diff(values) <= 0).all(), "Move only when a trial is better than the best so far.")
    require(np.isclose(f(point), values[-1]), "Return the point that had the last best value.")
    require(values[-1] < 0.05, "It hardly climbs. Make the trials around the best point so far.")
    return "Any function of this form can tune an ELM."


def ex23_size(answer: object) -> str:
    require(choice(answer, "swarm", "plain") == "plain", "Fit both, and score the test rows.")
    return "Many random neurons often beat a few tuned ones, but they make a larger model."


def ex23_honest(answer: object) -> str:
    require(
        choice(answer, "fair", "too low", "too high") == "too low",
        "What happens to a noisy figure when you keep the lowest of a thousand?",
    )
    return "A search flatters whatever it minimises, so only untouched rows can score it."


# Chapter 24. Kernels and blends.


def ex24_laplace(answer: object) -> str:
    A, B = np.split(np.random.default_rng(0).normal(size=(7, 2)), [3])
    found, gaps = array(call(answer, A, B, 2.0), (3, 4)), cdist(A, B)
    require(not np.allclose(found, np.exp(-(gaps**2) / 2)), "That is the Gaussian: do not square.")
    require(np.allclose(found, np.exp(-gaps / 2)), "Divide the ordinary distance by the width.")
    return "Its sharp peak lets it follow rougher functions than the Gaussian can."


def ex24_far(answer: object) -> str:
    require(
        choice(answer, "2000", "mean", "0") == "mean",
        "What is every kernel value so far away? And what does the estimator do to its targets?",
    )
    return "Far from the training rows, a Gaussian kernel has nothing to say."


def ex24_in_sample(answer: object) -> str:
    require(0.95 <= number(answer) <= 1, "Give a share from 0 to 1. Whose training error is least?")
    return "Training errors reward memory, so a blend needs out-of-fold errors."


# Chapter 25. Forecasting.


def ex25_decompose(whole: object, each: object) -> str:
    require(
        choice(whole, "yes", "no") == "yes",
        "Try it. Which days does today's centred average include?",
    )
    require(
        choice(each, "yes", "no") == "no",
        "The first is right. Can anything that uses only the past foresee a coin toss?",
    )
    return "A decomposition of the whole series carries the future into the features."


def ex25_drift(answer: object) -> str:
    found = array(call(answer, np.array([1.0, 9, 2, 7]), 3), (3,))
    require(not np.allclose(found, [8.5, 10, 11.5]), "Four values have three steps between them.")
    require(np.allclose(found, [9, 11, 13]), "Start one step after the last value.")
    return "It is the naive forecast plus the mean change for each step."


def ex25_count(answer: object) -> str:
    require(number(answer) == 65, "The first window uses 36 values. Each further value adds one.")
    return "And the windows overlap, so they hold less news than 65 separate samples would."
