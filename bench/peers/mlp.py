"""The `mlp` learner's peers: the same network, initialisation, loss and optimiser, at each library's best on two cores.

Both functions take standardised float32 rows and integer labels. They return the seconds of training, without import,
compilation and tuning, and a function from rows to predicted labels.
"""

import math
import os
import time

import numpy as np

LEARNING_RATE = 0.001
TUNING_STEPS = 200


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _fastest(settings, prepare):
    """The setting whose work is quickest once warm. `prepare` makes that work from a setting."""

    def warm_seconds(setting):
        work = prepare(setting)
        return min(_seconds(work) for _ in range(3))

    return min(settings, key=warm_seconds)


def pytorch(x, y, hidden, epochs, batch_size):
    """Fused Adam, batches gathered from one tensor, and the better of one and two threads."""
    import torch

    torch.set_flush_denormal(True)
    inputs, labels = torch.from_numpy(x), torch.from_numpy(y.astype(np.int64))
    widths = [x.shape[1], *hidden, int(y.max()) + 1]

    def build(threads):
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        layers = [torch.nn.Linear(fan_in, units) for fan_in, units in zip(widths, widths[1:])]
        for layer in layers:
            torch.nn.init.xavier_uniform_(layer.weight)
            torch.nn.init.zeros_(layer.bias)
        weights = [(layer.weight, layer.bias) for layer in layers]
        optimiser = torch.optim.Adam([tensor for pair in weights for tensor in pair], lr=LEARNING_RATE, fused=True)

        def forward(rows):
            for weight, bias in weights[:-1]:
                rows = torch.nn.functional.linear(rows, weight, bias).relu_()
            return torch.nn.functional.linear(rows, *weights[-1])

        def train(epoch_count, row_count):
            for _ in range(epoch_count):
                for batch in torch.randperm(row_count).split(batch_size):
                    optimiser.zero_grad()
                    scores = forward(inputs.index_select(0, batch))
                    torch.nn.functional.cross_entropy(scores, labels.index_select(0, batch)).backward()
                    optimiser.step()

        return forward, train

    def trial(threads):
        _, train = build(threads)
        return lambda: train(1, min(len(x), TUNING_STEPS * batch_size))

    forward, train = build(_fastest([1, 2], trial))
    seconds = _seconds(lambda: train(epochs, len(x)))
    return seconds, lambda rows: forward(torch.from_numpy(rows)).argmax(1).numpy()


def keras(x, y, hidden, epochs, batch_size):
    """`fit` with an epoch in each execution, batches gathered from one tensor, and XLA where it is faster."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import keras as k
    import tensorflow as tf

    inputs, labels = tf.constant(x), tf.constant(y.astype(np.int32))

    def build(xla, row_count):
        k.utils.set_random_seed(0)
        dense = [k.layers.Dense(units, activation="relu") for units in hidden]
        model = k.Sequential([k.Input(x.shape[1:]), *dense, k.layers.Dense(int(y.max()) + 1)])
        step_count = math.ceil(row_count / batch_size)
        model.compile(
            k.optimizers.Adam(LEARNING_RATE),
            k.losses.SparseCategoricalCrossentropy(from_logits=True),
            steps_per_execution=step_count,
            jit_compile=xla,
        )

        def epoch(_):
            order = tf.random.shuffle(tf.range(row_count))
            return tf.data.Dataset.range(step_count).map(lambda i: order[i * batch_size : (i + 1) * batch_size])

        batches = tf.data.Dataset.range(1).repeat().flat_map(epoch)
        batches = batches.map(lambda batch: (tf.gather(inputs, batch), tf.gather(labels, batch))).prefetch(8)

        def train(epoch_count):
            model.fit(batches, epochs=epoch_count, steps_per_epoch=step_count, shuffle=False, verbose=0)

        return model, train

    def trial(xla):
        _, train = build(xla, min(len(x), TUNING_STEPS * batch_size))
        return lambda: train(1)

    model, train = build(_fastest([False, True], trial), len(x))
    # One epoch compiles the model; training then starts again from the initial state.
    model.optimizer.build(model.trainable_variables)
    variables = model.variables + model.optimizer.variables
    initial = [variable.numpy() for variable in variables]
    train(1)
    for variable, value in zip(variables, initial):
        variable.assign(value)
    seconds = _seconds(lambda: train(epochs))
    return seconds, lambda rows: np.argmax(model(rows), axis=1)
