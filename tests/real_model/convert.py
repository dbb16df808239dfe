"""`convert.py FILE.gguf` downloads SmolLM2 as safetensors, and writes it in llama.cpp's form, in eight bits."""

import json
import sys
from pathlib import Path

import gguf
import huggingface_hub
import numpy as np
import safetensors

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def add_shape(out, config):
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(out, config, tokenizer):
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_weights(out, config, stored):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, tensor in sorted(safetensors.deserialize(stored)):
        assert tensor["dtype"] == "BF16"  # the top half of a float32
        weights = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
        if count := heads.get(key.split(".")[-2]):  # llama.cpp wants each head's rotary halves interleaved
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        name = names.get_name(key, try_suffixes=(".weight",))
        if weights.ndim == 1:
            out.add_tensor(name, weights)
        else:
            out.add_tensor(name, gguf.quantize(weights, EIGHT_BITS), raw_dtype=EIGHT_BITS)


def main(target):
    source = target.with_name("safetensors")
    huggingface_hub.snapshot_download(MODEL, local_dir=source, allow_patterns=["*.json", "model.safetensors"])
    config, draft = json.loads((source / "config.json").read_bytes()), target.with_suffix(".draft")
    out = gguf.GGUFWriter(draft, "llama")
    add_shape(out, config)
    add_tokenizer(out, config, json.loads((source / "tokenizer.json").read_bytes()))
    add_weights(out, config, (source / "model.safetensors").read_bytes())
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    draft.replace(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
