"""CRNN, GRCNN, R2AM, RARE, Rosetta, STAR-Net and TRBA: one network with a choice at each stage."""

from torch import Tensor, nn

from lprbench.models.contract import Contract
from lprbench.models.networks.attention_lstm import AttentionLstm, OneHot
from lprbench.models.networks.extractors import EXTRACTORS
from lprbench.models.networks.layers import TextReader, class_count, columns, feature_shape
from lprbench.models.networks.tps import ThinPlateSpline
from lprbench.models.options import FourStageOptions


class BidirectionalLstm(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.rnn = nn.LSTM(inputs, hidden, bidirectional=True, batch_first=True)
        self.linear = nn.Linear(2 * hidden, hidden)

    def forward(self, sequence: Tensor) -> Tensor:
        return self.linear(self.rnn(sequence)[0])


class FourStage(TextReader):
    """Predicts by attention where the contract's decoder is `tokens`, and by CTC otherwise."""

    def __init__(self, contract: Contract, options: FourStageOptions) -> None:
        super().__init__()
        self.rectifier: nn.Module = nn.Identity()
        if options.rectifier == "tps":
            self.rectifier = ThinPlateSpline(contract.input, options)
        self.extractor = EXTRACTORS[options.extractor](contract.input.channels, options)
        width, _, column_count = feature_shape(self.extractor, contract)

        self.sequence = nn.Sequential()
        for _ in range(options.recurrent_layers):
            self.sequence.append(BidirectionalLstm(width, options.hidden))
            width = options.hidden

        classes = class_count(contract.decoder)
        self.autoregressive = contract.decoder.kind == "tokens"
        self.head: nn.Module
        if self.autoregressive:
            self.max_length, self.steps = options.max_length, options.max_length + 1
            self.head = AttentionLstm(width, options.hidden, classes, self.steps, OneHot(classes))
        else:
            self.max_length = self.steps = column_count
            self.head = nn.Linear(width, classes)

    def logits(self, images: Tensor, previous_tokens: Tensor | None = None) -> Tensor:
        sequence = self.sequence(columns(self.extractor(self.rectifier(images))))
        return self.head(sequence, previous_tokens) if self.autoregressive else self.head(sequence)
