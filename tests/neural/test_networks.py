import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_sequence

from gistline.models.bilstm.network import BiLstm, length_limit
from gistline.models.bilstm.spec import BiLstmShape


def test_the_padded_bilstm_equals_torchs_bidirectional_one_on_packed_sequences():
    rng = np.random.default_rng(0)
    shape = BiLstmShape(width=6, top_width=4, pooling="last", dropout=0.5)
    network = BiLstm(rng.normal(size=(20, 5)).astype(np.float32), 3, shape)
    sequences = [rng.integers(20, size=length) for length in (3, 17, 1, 8)]
    peer = torch.nn.LSTM(5, 6, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in network.reverse.state_dict().items()}
    peer.load_state_dict(network.onward.state_dict() | reverse)
    packed = pack_sequence([network.table[ids] for ids in sequences], enforce_sorted=False)
    _, (last_states, _) = network.top(peer(packed)[0])
    expected = network.output(last_states[0]).detach().numpy()
    assert network.margins(sequences) == pytest.approx(expected, abs=1e-5)


def test_the_length_limit_is_the_mean_plus_two_deviations():
    assert length_limit([np.zeros(10), np.zeros(30)]) == 40
