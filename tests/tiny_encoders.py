"""Transformers of tiny random weights, saved as the hub publishes them."""

import json

import torch
import transformers
from planted import reviews
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

SHAPE = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "max_position_embeddings": 42,
    "initializer_range": 0.1,
}
LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789:.,'!"


def _tokenizer(family):
    """WordPiece, byte pairs or unigrams, as each family has."""
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    options = {"special_tokens": specials, "vocab_size": 400, "show_progress": False}
    if family == "roberta":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(initial_alphabet=alphabet, **options)
        tokenizer.train_from_iterator(reviews(200)[0], trainer)
    else:
        words = sorted({w.strip(".,") for text in reviews(200)[0] for w in text.lower().split()})
        if family == "xlm-roberta":
            pieces = [*specials, "▁", *LETTERS, *(f"▁{word}" for word in words)]
            tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        else:
            pieces = dict.fromkeys([*specials, *LETTERS, *(f"##{c}" for c in LETTERS), *words])
            numbers = {piece: number for number, piece in enumerate(pieces)}
            tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="<unk>"))
            tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.normalizer = normalizers.Lowercase()
        tokenizer.add_special_tokens(specials)
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>"
    )


def save_tiny_encoder(folder, family="bert", head=transformers.AutoModel, files=None, seed=0):
    """Returns the model and its tokenizer. `files` maps more file names to their JSON."""
    tokenizer = _tokenizer(family)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=1, **SHAPE
    )
    torch.manual_seed(seed)
    model = head.from_config(config).eval()
    with torch.no_grad():
        # Biases start at 0 and gains at 1, which would hide a graph that left them out.
        for values in model.parameters():
            if values.ndim == 1:
                values += 0.2 * torch.randn_like(values)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    for name, content in (files or {}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return model.base_model, tokenizer
