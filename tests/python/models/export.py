"""Writes the small models of this folder, with random weights, by both of PyTorch's exporters.

It needs torch, transformers and onnxscript, which is why the tests keep its files.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers

FOLDER = Path(__file__).parent
SIZE = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}


class Hidden(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Any, mask: Any = None) -> Any:
        masks = {} if mask is None else {"attention_mask": mask}
        output = self.model(x, **masks)
        return output.logits if "logits" in output else output.last_hidden_state


def models() -> Iterator[tuple[str, Any, list[Any], list[int]]]:
    """Each with its name, an example of its inputs, and the axes whose sizes may vary."""
    resnet = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 32], depths=[2, 1], num_labels=10
    )
    vit = transformers.ViTConfig(image_size=16, patch_size=4, num_labels=10, **SIZE)
    bert = transformers.BertConfig(vocab_size=50, max_position_embeddings=40, **SIZE)
    whisper = transformers.WhisperConfig(
        d_model=16,
        encoder_layers=2,
        encoder_attention_heads=2,
        encoder_ffn_dim=32,
        num_mel_bins=8,
        max_source_positions=20,
    )
    encoder = transformers.models.whisper.modeling_whisper.WhisperEncoder(whisper)
    images, ids = torch.randn(2, 3, 16, 16), torch.randint(50, (2, 9))
    yield "resnet", transformers.ResNetForImageClassification(resnet), [images], [0, 2, 3]
    yield "vit", transformers.ViTForImageClassification(vit), [images], [0]
    yield "whisper", encoder, [torch.randn(2, 8, 40)], [0]
    yield "bert", transformers.BertModel(bert), [ids, (ids > 9).long()], [0, 1]


def drop_notes(path: Path) -> None:
    """The exporter notes where each node came from, with the paths of its source files."""
    model = onnx.load(path)
    graph = model.graph
    del graph.value_info[:]
    for part in graph, *graph.node, *graph.input, *graph.output, *graph.initializer:
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    onnx.save(model, path)


torch.manual_seed(0)
for name, model, inputs, axes in models():
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    names = ["x", "mask"][: len(inputs)]
    scripted = {"dynamo": False, "opset_version": 14, "dynamic_axes": dict.fromkeys(names, axes)}
    varying = [dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _ in inputs]
    exported = {"dynamo": True, "external_data": False, "dynamic_shapes": varying}
    for exporter, options in ("script", scripted), ("dynamo", exported):
        path = FOLDER / f"{name}-{exporter}.onnx"
        module = Hidden(model).eval()
        torch.onnx.export(
            module, tuple(inputs), path, input_names=names, output_names=["y"], **options
        )
        drop_notes(path)
