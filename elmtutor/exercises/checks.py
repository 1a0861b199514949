"""The exercises that need a check of their own: "ex-01-hard-steps" has `ex01_hard_steps`."""

import pickle
from math import isclose

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist
from scipy.stats import binom
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from elmtutor import datasets, read_table
from elmtutor.core.direct import ridge
from elmtutor.core.sizing import grow
from elmtutor.exercises.marking import array, call, choice, number, pair, require


def ex01_hard_steps(answer: object) -> str:
    z = np.array([[-2, -0.01, 0], [0.01, 0.5, 3]])
    steps = array(call(answer, z), z.shape)
    require(np.isin(steps, (0, 1)).all(), "A hard step gives only the values 0 and 1.")
    require((steps == (z > 0))[z != 0].all(), "The step should go up, and do so at z = 0.")
    require(steps[z == 0].all(), "Nearly. Look at what your function gives for exactly z = 0.")
    return "The step is flat on both sides, so it has no slope for backpropagation to follow."


def ex01_bad_neurons(answer: object) -> str:
    positions = -array(answer, (12,)) / 20
    require(positions.max() > 0, "A step is at x = -b / w. Check the sign of your biases.")
    inside = (positions >= 2) & (positions <= 3)
    require(inside.all(), "A step is at x = -b / w. With w = 20, yours are not all from 2 to 3.")
    require(len(set(positions)) == 12, "Give each neuron its own position.")
    return "All twelve steps lie between 2 and 3. To their left, every neuron is flat."


def ex02_rule(answer: object) -> str:
    X, y = load_wine(return_X_y=True, as_frame=True)
    said = [number(call(answer, *wine)) for wine in zip(X.flavanoids, X.alcohol, strict=True)]
    require(set(said) == {1, 2, 3}, "The rule should name each of 1, 2 and 3 for some wines.")
    right = np.mean(said == y + 1)
    require(right > 0.8, f"It names {right:.0%} of the wines. Move a threshold to pass 80%.")
    return f"Two thresholds name about {right:.0%} of the wines."


def ex02_twins(answer: object) -> str:
    names = sorted(map(str, np.ravel(np.array(answer, dtype=object))))
    require(len(set(names)) == 2, "Give two different names. A column always matches itself.")
    require(names == ["flavanoids", "total_phenols"], "Another pair is closer. Try X.corr().abs().")
    return "Flavanoids are a kind of phenol, so the two rise together."


def ex03_cross_validation(answer: object) -> str:
    y = np.tile([1, 1, 1, 2, 2], 10)
    y[30:] = np.sort(y[30:])
    fold = array(call(answer, y), y.shape)
    require(set(fold) == set(range(5)), "Use each of the folds 0, 1, 2, 3 and 4.")
    for label in 1, 2:
        sizes = np.bincount(fold[y == label].astype(int), minlength=5)
        require(np.ptp(sizes) <= 1, "One class is spread unevenly. Deal each class on its own.")
    return "Every fold has its share of every class."


def ex04_standardise(answer: object) -> str:
    rng = np.random.default_rng(0)
    P_train, P = rng.normal([[0], [50]], [[1], [9]], (2, 500)), rng.normal(3, 2, (2, 4))
    expected = (P - P_train.mean(axis=1, keepdims=True)) / P_train.std(axis=1, keepdims=True)
    require(
        np.allclose(array(call(answer, P, P_train), P.shape), expected, rtol=0.01),
        "Take the mean and the standard deviation of each row of P_train, not of P.",
    )
    return "New samples get the settings of the training samples."


def ex04_dead_neurons(answer: object) -> str:
    positive, centred = array(answer, (2,))
    hint = "Count the rows of IW @ p + B >= 0 that are all true or all false."
    require(300 < positive < 520, f"The count for 0 to 1 is off. {hint}")
    require(5 < centred < 130, f"The count for −1 to 1 is off. {hint}")
    return "With inputs and biases all positive, many borders miss the data."


def ex05_shortest(answer: object) -> str:
    H = np.random.default_rng(0).random((200, 120))
    LW = np.linalg.pinv(H.T) @ np.eye(3)[np.arange(120) % 3]
    other = array(call(answer, H, LW), LW.shape)
    require(not np.allclose(other, LW), "Those are the same weights. Add something to them.")
    require(
        np.allclose(other.T @ H, LW.T @ H, atol=1e-6),
        "The training scores changed. Add only directions that H.T turns into zero.",
    )
    return "Your weights fit as exactly, and are longer: the pseudoinverse picks the shortest."


def ex08_extra_rows(answer: object) -> str:
    for neurons, outputs, alpha in [(4, 3, 0.3), (5, 2, 7.0)]:
        first, second = pair(call(answer, neurons, outputs, alpha))
        H, T = array(first, (neurons, neurons)), array(second, (neurons, outputs))
        added, wanted = H.T @ H, alpha * np.eye(neurons)
        require(not np.allclose(added, alpha * wanted), "Nearly. Least squares squares your rows.")
        require(np.allclose(added, wanted), "Your rows must add exactly αI to HᵀH.")
        require(np.allclose(T, 0), "H is right. Which value should each row pull its weight to?")
    return "These rows add αI to HᵀH and nothing to HᵀT, which gives the ridge equations."


def ex09_independent(answer: object) -> str:
    for p in (0.3, 0.45):
        chance = number(call(answer, p))
        require(not isclose(chance, binom.sf(13, 25, p)), "Nearly. You left out exactly 13.")
        require(not isclose(chance, binom.pmf(13, 25, p)), "That is exactly 13. More count too.")
        require(
            isclose(chance, binom.sf(12, 25, p), rel_tol=0.01),
            "Any of the members may be the wrong ones. Add the chances for 13, 14, ... 25.",
        )
    return "Independent mistakes have a binomial count. Now see whether real members agree with it."


def ex10_units(first_share: object, measurement: object) -> str:
    wines = read_table(datasets.example_path()).X
    share, pca = number(first_share), PCA(1).fit(wines)  # any training split gives nearly this
    require(share <= 1, "Give the share as a number from 0 to 1.")
    require(
        abs(share - pca.explained_variance_ratio_[0]) < 0.01,
        "Fit PCA to X_train, not to `standard`, and look at explained_variance_ratio_.",
    )
    require(
        choice(measurement, *wines.columns) == wines.columns[np.abs(pca.components_).argmax()],
        "The share is right. Which entry of components_[0] is furthest from zero?",
    )
    return "That column has by far the largest numbers, so PCA finds the units and not the classes."


def ex10_pca_fails(pairs: object, side: object) -> str:
    _, y, sizes = np.unique(np.ravel(np.asarray(side)), return_inverse=True, return_counts=True)
    require(len(sizes) == 2 and sizes.min() >= 50, "Make two classes of at least 50 samples each.")
    X = scale(array(pairs, (len(y), 2)))
    folds = StratifiedKFold(shuffle=True, random_state=0)
    by_pca = cross_val_predict(KNeighborsClassifier(15), PCA(1).fit_transform(X), y, cv=folds)
    by_lda = cross_val_predict(LinearDiscriminantAnalysis(), X, y, cv=folds)
    require(
        balanced_accuracy_score(y, by_lda) > 0.9,
        "LDA cannot tell your classes apart. A straight line should separate them.",
    )
    require(
        balanced_accuracy_score(y, by_pca) < 0.65,
        "The first component still shows the class. Make the data vary most in another direction.",
    )
    return "Your data vary most in a direction that says little or nothing about the class."


def ex11_clock(answer: object) -> str:
    hours = np.arange(0.5, 72).reshape(-1, 1)
    features = np.asarray(call(answer, hours))
    require(features.shape[:1] == (72,), "Give one row of features for each hour.")
    days = array(features, features.shape).reshape(3, 24, -1)
    require(np.allclose(days, days[0]), "Your features should repeat every 24 hours.")
    require(pdist(days[0]).min() > 1e-6, "Two different times of day get the same features.")
    return "Tomorrow has the same features as today, so the network only has to interpolate."


def ex11_bad_reading(answer: object) -> str:
    predictions = np.array([[12.0], [18], [24], [20], [14]])
    for row, fault, hint in [
        (4, 8, "Give the number of the row whose reading is furthest from its prediction."),
        (2, -8, "You find a reading that is too high, but not one that is too low."),
    ]:
        readings = predictions + [[0.3], [-0.5], [0.1], [0.4], [-0.2]]
        readings[row] += fault
        require(number(call(answer, readings, predictions)) == row, hint)
    return "The curve bends towards a bad reading, but the other readings hold it back."


def ex12_sentinel(as_numbers: object, as_gaps: object) -> str:
    ash = read_table(datasets.example_path()).X["ash"]
    tenth = ash.index % 10 == 0
    require(
        isclose(number(as_numbers), ash.mask(tenth, -999).std(), rel_tol=0.01),
        "Look at the first number. Rows 0, 10, 20 and so on should hold -999.",
    )
    require(
        isclose(number(as_gaps), ash.mask(tenth).std(), rel_tol=0.02),
        "Look at the second number. With na_values=-999, only the real readings count.",
    )
    return "The false readings swamp the real ones, which scaling would then make nearly equal."


def ex13_shuffle(answer: object) -> str:
    rows = np.arange(30)
    X = pd.DataFrame({"a": rows, "b": -rows}, index=rows[::-1] + 50)  # as after a split
    first, second = pair(call(answer, X, rows))
    features, labels = array(first, X.shape), array(second, rows.shape)
    require((features == np.outer(labels, [1, -1])).all(), "Some rows have lost their labels.")
    require((np.sort(labels) == rows).all(), "Each row should come back exactly once.")
    require((labels != rows).any(), "The rows are still in their old order.")
    return "The rows and the labels move together, so each row keeps its label."


def ex13_stuck_score(answer: object) -> str:
    predicted, labels = np.array([1, 2, 3, 1, 2]), np.array([1, 2, 3, 1, 3])
    for case, arguments in {
        "two flat arrays": (predicted, labels),
        "a column of labels": (predicted, labels[:, None]),
        "a column of predictions": (predicted[:, None], labels),
        "two columns": (predicted[:, None], labels[:, None]),
    }.items():
        require(
            isclose(number(call(answer, *arguments)), np.mean(predicted == labels)),
            f"It is wrong for {case}. Print the shape of your comparison, and the result.",
        )
    return "Each prediction is compared with its own label, and with no other."


def ex13_units(answer: object) -> str:
    known = pd.DataFrame({"ash": [1.0, 2, 3], "hue": [500.0, 600, 700]})
    for new, strange, hint in [
        (known + [4, 400], [], "You name a column that is only a few standard deviations away."),
        (known * [1000, 1], ["ash"], "You miss a column whose numbers are far too large."),
        (known - [0, 5000], ["hue"], "You miss a column whose numbers are far too small."),
        (known.replace(3, 20), ["ash"], "One far value is enough to make its column strange."),
    ]:
        names = call(answer, known, new)
        require(np.ndim(np.asarray(names)) == 1, "Your function should give a list of names.")
        require(np.asarray(names).tolist() == strange, hint)
    return "This looks at the inputs themselves, so it works however sure the model sounds."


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


def ex17_paired(answer: object) -> str:
    theirs = np.linspace(80, 99, 100)
    mean, error = map(number, pair(call(answer, theirs + np.tile([0, 2], 50), theirs)))
    require(np.isclose(mean, 1), "Subtract theirs from ours, seed by seed, and take the mean.")
    require(
        abs(error - 0.1) < 0.002,
        "Divide the standard deviation of the differences by the square root of their number.",
    )
    return "Subtracting within each seed cancels the luck of the split."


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


def ex24_laplace(answer: object) -> str:
    A, B = np.split(np.random.default_rng(0).normal(size=(7, 2)), [3])
    found, gaps = array(call(answer, A, B, 2.0), (3, 4)), cdist(A, B)
    require(not np.allclose(found, np.exp(-(gaps**2) / 2)), "That is the Gaussian: do not square.")
    require(np.allclose(found, np.exp(-gaps / 2)), "Divide the ordinary distance by the width.")
    return "Its sharp peak lets it follow rougher functions than the Gaussian can."
