"""The checks of Parts I and II, chapters 1 to 13."""

from math import comb, isclose

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import binom
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from elmtutor import datasets, read_table
from elmtutor.exercises.marking import array, call, choice, number, pair, require

# Chapter 1. The idea.


def ex01_no_activation(answer: object) -> str:
    rank = number(answer)
    require(rank != 50, "H has 50 columns, but some are sums of multiples of the others.")
    require(rank != 1, "Each column is w times x, plus b. Do not forget the bias.")
    require(rank == 2, "Build H with no sigmoid, and give it to np.linalg.matrix_rank.")
    return "Every column mixes the same two, x and a constant. So the fit is a straight line."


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


# Chapter 2. Exploring a sheet.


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


def ex02_typing_error(answer: object) -> str:
    require(choice(answer, "yes", "no") == "no", "Run overview before and after, and compare.")
    return "The wrong value is a valid number, so only a look at the ranges finds it."


# Chapter 3. Training and test sets.


def ex03_rare_class(answer: object) -> str:
    chance = comb(95, 30) / comb(100, 30)
    require(
        abs(number(answer) - chance) < 0.025,
        "All five must land among the 70 training rows. Shuffle a few thousand times, and count.",
    )
    return f"The exact chance is {chance:.3f}. A stratified split always tests the rare class."


def ex03_ratio(answer: object) -> str:
    require(number(answer) == 0.95, "With which ratio does one wrong wine cost more points?")
    return "So few test wines measure the model badly."


def ex03_cross_validation(answer: object) -> str:
    y = np.tile([1, 1, 1, 2, 2], 10)
    y[30:] = np.sort(y[30:])
    fold = array(call(answer, y), y.shape)
    require(set(fold) == set(range(5)), "Use each of the folds 0, 1, 2, 3 and 4.")
    for label in 1, 2:
        sizes = np.bincount(fold[y == label].astype(int), minlength=5)
        require(np.ptp(sizes) <= 1, "One class is spread unevenly. Deal each class on its own.")
    return "Every fold has its share of every class."


# Chapter 4. Scaling.


def ex04_wide_range(answer: object) -> str:
    require(
        choice(answer, "better", "the same", "worse") == "worse",
        "Average over many seeds. What does a sigmoid look like from −100 to 100?",
    )
    return "A wide range turns every neuron into a hard step."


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


# Chapter 5. elmtrain and elmpredict.


def ex05_xor(answer: object) -> str:
    require(
        array(answer, (4,)).tolist() == [1, 1, 2, 2],
        "The fit should be exact. Put the four points in the columns of P, and use TYPE=1.",
    )
    return "Four neurons fit four samples exactly, although no line can."


def ex05_text_labels(answer: object) -> str:
    numbered = array(answer, (5,))
    require(numbered.min() == 1, "The labels must start from 1.")
    require(numbered.tolist() == [2, 3, 1, 2, 1], "Number the sorted names, as np.unique does.")
    return "The bird comes first in the alphabet, so the cat is 2."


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


# Chapter 6. Confusion matrices.


def ex06_screening(answer: object) -> str:
    chance = number(answer)
    require(chance != 0.9, "That is the recall. Of all who are flagged, how many are ill?")
    require(abs(chance - 90 / 585) < 0.01, "Count the ill and the healthy who are flagged.")
    return "Only 90 of the 585 people who are flagged are ill."


def ex06_balanced_accuracy(answer: object) -> str:
    true, predicted = np.array([*"aaaabbc"]), np.array([*"aaabbcc"])
    require(
        np.isclose(number(call(answer, true, predicted)), (3 / 4 + 1 / 2 + 1) / 3),
        "For each true class, find the share that was predicted rightly. Then take their mean.",
    )
    return "Every class counts equally, however rare it is."


def ex06_threshold(answer: object) -> str:
    require(0.1 <= number(answer) < 0.5, "The model misses many eights. Try 0.05, 0.10, and so on.")
    return "A threshold below one half finds more eights. The best value varies with the split."


# Chapter 7. Sweeps.


def ex07_hardlim_dip(answer: object) -> str:
    size = number(answer)
    require(size > 100, "Constant neurons add nothing to H, so the dip comes later than that.")
    require(size < 200, "Look for the lowest validation accuracy above 50 neurons.")
    return "The dip comes where the neurons that vary are as many as the training wines."


def ex07_lucky_seed(answer: object) -> str:
    require(
        choice(answer, "higher", "the same", "lower") == "lower",
        "The labels hold no information. What can any model score on wines it has not met?",
    )
    return "The best of 200 scores is luck, and luck does not carry over to other wines."


def ex07_digits(answer: object) -> str:
    size = number(answer)
    require(size != 400, "The sweep keeps some of the 400 images back. How many does it fit to?")
    require(260 <= size <= 300, "The collapse comes where neurons and training rows are equal.")
    return "The sweep fits to 280 images, whatever the activation."


# Chapter 8. Regularisation.


def ex08_extra_rows(answer: object) -> str:
    for neurons, outputs, alpha in [(4, 3, 0.3), (5, 2, 7.0)]:
        first, second = pair(call(answer, neurons, outputs, alpha))
        H, T = array(first, (neurons, neurons)), array(second, (neurons, outputs))
        added, wanted = H.T @ H, alpha * np.eye(neurons)
        require(not np.allclose(added, alpha * wanted), "Nearly. Least squares squares your rows.")
        require(np.allclose(added, wanted), "Your rows must add exactly αI to HᵀH.")
        require(np.allclose(T, 0), "H is right. Which value should each row pull its weight to?")
    return "These rows add αI to HᵀH and nothing to HᵀT, which gives the ridge equations."


def ex08_wrong_labels(answer: object) -> str:
    change = choice(answer, "smaller", "same", "larger")
    require(change != "same", "Print alpha_ for ten seeds, and compare the medians.")
    require(change == "larger", "Does learning a wrong label help to predict a left-out wine?")
    return "Learning wrong labels spoils the left-out predictions, so a smoother fit wins."


def ex08_twins(answer: object) -> str:
    change = choice(answer, "smaller", "same", "larger")
    require(change == "smaller", "When one row is left out, what does the fit still know of it?")
    return "A left-out row still has its twin in the fit, so learning by heart is rewarded."


# Chapter 9. Ensembles.


def ex09_collapse(better_rule: object, best_of_all: object) -> str:
    rule = choice(better_rule, "vote", "average")
    best = choice(best_of_all, "one network", "vote", "average", "ridge")
    require(rule == "vote", "Look at the first answer. What can one member with huge scores do?")
    require(best == "ridge", "Look at the second answer. What causes the collapse?")
    return "A vote gives a wild member only one voice. A penalty stops it from being wild."


def ex09_doubt(answer: object) -> str:
    shares = np.array([[1, 0, 0], [0.04, 0.76, 0.2], [0, 0.16, 0.84], [0.1, 0.8, 0.1]])
    kept = array(call(answer, shares), (4,)).tolist()
    require(kept != [1, 0, 1, 0], "Nearly. What should happen when exactly 80% agree?")
    require(kept == [1, 0, 1, 1], "Give True where the winning class has enough of the votes.")
    return "The largest share says how far the members agree, and it needs no labels."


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


# Chapter 10. Fewer features.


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


def ex10_components(answer: object) -> str:
    harmed = choice(answer, "standard", "None", "both", "neither")
    require(harmed != "neither", "Average over a few splits, and compare 20 components with 60.")
    require(harmed == "standard", "The last components are faint. How loud does each ELM get them?")
    return "Standardising makes the faint, noisy components as loud as the first ones."


# Chapter 11. Regression.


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


def ex11_inverse(answer: object) -> str:
    angle = number(answer)
    require(abs(angle) != 1, "That is right for half of the rows. What do the others cost?")
    require(abs(angle) < 0.01, "Find the angle a with the least (a - 1)² + (a + 1)².")
    return "Least squares predicts the mean of the right answers: a straight arm, which is wrong."


# Chapter 12. Your own data.


def ex12_decimal(answer: object) -> str:
    mass = number(answer)
    require(mass != 1250, "That is the English reading. What does a comma mean in German?")
    require(mass == 1.25, "Read the file, and follow the advice in the error message.")
    return "In German, the comma marks the decimals."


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


def ex12_new_category(answer: object) -> str:
    columns = array(answer, (3,))
    require(not columns.any(), "Each column asks: is the colour this one? Ask it for rosé.")
    return "Rosé is none of the three known colours. No training row looked like that."


# Chapter 13. When it goes wrong.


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
