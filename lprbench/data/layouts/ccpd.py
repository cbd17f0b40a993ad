"""CCPD, whose file names hold the labels: area-tilts-box-corners-characters-brightness-blur."""

import re
from collections.abc import Iterator

from lprbench.data.folder import Folder
from lprbench.data.labels import Finding, Label, box_between, make_plate, skip
from lprbench.data.paths import stem_of
from lprbench.data.split_lists import with_listed_splits

# The last index of each table stands for no character.
_FIRST = (*"皖沪津渝冀晋蒙辽吉黑苏浙京闽赣鲁豫鄂湘粤桂琼川贵云藏陕甘青宁新警学", "")
_OTHERS = (*"ABCDEFGHJKLMNPQRSTUVWXYZ0123456789", "")
_NAME = re.compile(
    r"\d+-\d+_\d+-((?:\d+[&,_]){3}\d+)-((?:\d+[&,_]){7}\d+)-((?:\d+_){6,7}\d+)-\d+-\d+"
)
_NUMBER = re.compile(r"\d+")


def recognise(folder: Folder) -> bool:
    return not folder.only_labels and any(_NAME.match(stem_of(i)) for i in folder.images)


def read(folder: Folder) -> Iterator[Finding]:
    return with_listed_splits(folder, map(_label, folder.images))


def _label(image: str) -> Finding:
    match = _NAME.match(stem_of(image))
    if match is None:
        return skip(image, "the file name is not a CCPD label")
    box, corners = (list(map(float, _NUMBER.findall(field))) for field in match.group(1, 2))
    first, *others = map(int, match[3].split("_"))
    try:
        text = _FIRST[first] + "".join(_OTHERS[index] for index in others)
        # CCPD starts at the bottom right corner.
        return Label(image, (make_plate(text, box_between(box), corners[4:] + corners[:4]),))
    except IndexError:
        return skip(image, "the file name has a character index that CCPD does not define")
    except ValueError as error:
        return skip(image, error)
