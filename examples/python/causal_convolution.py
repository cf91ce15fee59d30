"""The long convolution of a sequence model, with a filter for each channel, in PyTorch.

pip install ./stockham
gpugauge run causal_convolution.py
"""

import numpy as np

import gpugauge as gg


@gg.workload(batch=8, channels=768, length=4096)
def causal_convolution(rng, batch, channels, length):
    h = rng.standard_normal((channels, length), dtype=np.float32) / length**0.5
    h[:, 0] = 1  # the layer's skip connection
    return {"x": rng.standard_normal((batch, channels, length), dtype=np.float32), "h": h}


@causal_convolution.reference(types={"y": np.float32})
def reference(x, h, length):
    spectrum = np.fft.rfft(x, 2 * length) * np.fft.rfft(h, 2 * length)
    return {"y": np.fft.irfft(spectrum)[..., :length]}


@causal_convolution.implementation("torch", using="torch")
def with_torch(x, h, length):
    import torch

    # Scaling the filter spares the inverse transform a pass over the whole result.
    spectrum = torch.fft.rfft(x, 2 * length) * torch.fft.rfft(h, 2 * length, norm="forward")
    return {"y": torch.fft.irfft(spectrum, norm="forward")[..., :length]}


@causal_convolution.implementation("stockham-torch", using="torch")
def with_stockham(x, h):
    import stockham

    return {"y": stockham.convolve(x, h, mode="causal")}
