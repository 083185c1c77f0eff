"""Download OpenAI's GPT-2, or its distilled version, and lay it out as the course's models are."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlbyhand.classroom.gpt import Model, Pretrained, load_tokenizer
from mlbyhand.course.mode import is_grading
from mlbyhand.runtime.output import WARNING, show_note


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str
    sha256: dict[str, str]  # of each file


_TOKENIZER = "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6"
SOURCES = {
    "distilgpt2": Source(
        "distilbert/distilgpt2",
        "2290a62682d06624634c1f46a6ad5be0f47f38aa",
        {
            "config.json": "4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a",
            "tokenizer.json": _TOKENIZER,
            "model.safetensors": "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
        },
    ),
    "gpt2": Source(
        "openai-community/gpt2",
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        {
            "config.json": "0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4",
            "tokenizer.json": _TOKENIZER,
            "model.safetensors": "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707",
        },
    ),
}
_PATIENCE_SECONDS = 5
_LINEAR_LAYERS = {"O": "attn.c_proj", "1": "mlp.c_fc", "2": "mlp.c_proj"}

_in_memory: list[Pretrained] = []  # one at most, since they are large


def load_gpt2(name: str = "distilgpt2") -> Pretrained | None:
    """The model, downloaded if need be; or None, after a note that says why not."""
    if is_grading():
        return None
    if name not in SOURCES:
        show_note('The model must be `"distilgpt2"` or `"gpt2"`.', WARNING)
        return None
    if (known := loaded_gpt2()) and known.name == name:
        return known
    source = SOURCES[name]
    try:
        paths = {file: download(source, file) for file in source.sha256}
    except Exception as error:  # the hub's errors share no other class
        show_note(
            f"{name} could not be downloaded from huggingface.co ({type(error).__name__}). Perhaps "
            "you are offline. Nothing graded needs it, so go on, and try this cell again later."
        )
        return None
    if damaged := [path for file, path in paths.items() if _sha256(path) != source.sha256[file]]:
        show_note(_discard(name, damaged), WARNING)
        return None
    config, tokenizer, weights = paths.values()
    _in_memory.clear()
    _in_memory.append(Pretrained(name, _read_model(config, weights), load_tokenizer(tokenizer)))
    return _in_memory[0]


def loaded_gpt2() -> Pretrained | None:
    """The model that `load_gpt2` last gave. This never downloads."""
    return _in_memory[0] if _in_memory else None


def download(source: Source, file: str) -> Path:
    """With a progress bar, into Hugging Face's cache. A file that is there needs no network."""
    import huggingface_hub as hub

    repository, revision = source.repository, source.revision
    if isinstance(cached := hub.try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(cached)
    # Offline, this fails at once, where the download would go on trying.
    url = hub.hf_hub_url(repository, file, revision=revision)
    hub.get_hf_file_metadata(url, timeout=_PATIENCE_SECONDS)
    return Path(hub.hf_hub_download(repository, file, revision=revision))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _discard(name: str, damaged: list[Path]) -> str:
    """Returns what to tell the student."""
    fault = (
        f"The download of {name} is damaged or cut short ({', '.join(p.name for p in damaged)})."
    )
    try:
        for path in damaged:
            path.resolve().unlink()  # where links work, the cache keeps the bytes behind one
            path.unlink(missing_ok=True)
    except OSError:
        folder = damaged[0].parents[2]
        return (
            f"{fault} Delete the folder `{folder}`, or ask its owner to. Then run this cell again."
        )
    return (
        f"{fault} That part has been removed. Run this cell again, online, to download it afresh."
    )


def _read_model(config: Path, weights: Path) -> Model:
    from safetensors import safe_open

    sizes = json.loads(config.read_bytes())
    with safe_open(weights, "numpy") as saved:
        names = saved.keys()
        prefix = "transformer." if "transformer.wte.weight" in names else ""

        def read(name: str) -> np.ndarray:
            return np.asarray(saved.get_tensor(prefix + name), np.float32)

        def pair(layer: str) -> tuple[np.ndarray, np.ndarray]:
            return read(f"{layer}.weight"), read(f"{layer}.bias")

        def block(place: str) -> Model:
            arrays: Model = {}
            for part in "12":
                arrays[f"gain_{part}"], arrays[f"shift_{part}"] = pair(f"{place}.ln_{part}")
            for part, layer in _LINEAR_LAYERS.items():
                arrays[f"W_{part}"], arrays[f"b_{part}"] = pair(f"{place}.{layer}")
            # GPT-2 keeps the layers for queries, keys and values side by side, as one.
            thirds = (np.split(array, 3, axis=-1) for array in pair(f"{place}.attn.c_attn"))
            for part, W, b in zip("QKV", *thirds, strict=True):
                arrays[f"W_{part}"], arrays[f"b_{part}"] = W, b
            return arrays

        model: Model = {"E": read("wte.weight"), "P": read("wpe.weight")}
        model["blocks"] = [block(f"h.{number}") for number in range(sizes["n_layer"])]
        model["gain"], model["shift"] = pair("ln_f")
    return model | {"n_heads": sizes["n_head"]}
