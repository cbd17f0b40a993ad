"""One design for each region."""

from lprbench.data.synth.design import Design
from lprbench.data.synth.glyphs import LATIN
from lprbench.data.synth.regions import america, brazil, china, europe, korea, taiwan
from lprbench.data.synth.spec import Region

DESIGNS: dict[Region, Design] = {
    "eu": Design(europe.blank, LATIN),
    "us": Design(america.blank, LATIN),
    "br": Design(brazil.blank, LATIN),
    "mercosur": Design(brazil.mercosur_blank, LATIN),
    "kr": Design(korea.blank, korea.ALPHABET),
    "cn": Design(china.blank, china.ALPHABET),
    "tw": Design(taiwan.blank, taiwan.ALPHABET),
}
