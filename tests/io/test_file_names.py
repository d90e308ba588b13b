from pathlib import Path

import pytest

from facelda.errors import SourceError
from facelda.io.sources.file_names import people_from_file_names


@pytest.mark.parametrize(
    "expected",
    [
        {"Mary_Jane_03.jpg": "Mary_Jane", "Alice.jpg": "Alice", "Bob-2.PNG": "Bob"},
        {"subject01.happy": "subject01", "subject01.gif": "subject01", "subject02": "subject02"},
        {"person_1.jpg": "person_1", "person_2.jpg": "person_2", "person_2_7.jpg": "person_2"},
        {"s1_1.pgm": "s1", "s1_2.pgm": "s1", "s2_1.pgm": "s2", "s3.pgm": "s3"},
        {"emp_001_1.jpg": "emp_001", "emp_002_1.jpg": "emp_002"},
        {"7_1.jpg": "7", "8.1.jpg": "8"},
        {"alice1.jpg": "alice", "alice2.jpg": "alice", "bob1.jpg": "bob", "bob.jpg": "bob"},
        {"张伟1.jpg": "张伟", "张伟2.jpg": "张伟", "李娜1.jpg": "李娜"},
        {
            "Al (2).jpg": "Al",
            "Al - Copy.jpg": "Al",
            "Al copy 2.jpg": "Al",
            "Al 2024-05-01.jpg": "Al",
        },
        {"Dr. Who.jpg": "Dr. Who", "Dr. No_1.jpg": "Dr. No"},
        {"Imogen_1.jpg": "Imogen", "Winston 2.jpg": "Winston", "unknown.jpg": "unknown"},
    ],
)
def test_file_names_give_people(expected):
    assert people_from_file_names(list(map(Path, expected))) == list(expected.values())


@pytest.mark.parametrize(
    "name",
    [
        "IMG_0001.jpg",
        "IMG_E0001.HEIC",
        "IMG-20240101-WA0003.jpg",
        "DSC01234.JPG",
        "_DSC0001.jpg",
        "P1010001.JPG",
        "PXL_20240101_101010123.MP.jpg",
        "20240101_101010.jpg",
        "2024-01-01 10.10.10.jpg",
        "Screenshot 2024-01-01 at 10.10.10.png",
        "WhatsApp Image 2024-01-01 at 10.10.10.jpeg",
        "3F2504E0-4F89-11D3-9A0C-0305E82C3301.jpeg",
        "image (3).png",
        "User.1.5.jpg",
        "12.pgm",
        "_3.jpg",
    ],
)
def test_a_machine_made_name_is_nobody(name):
    assert people_from_file_names([Path(name), Path("Ada.jpg")]) == [None, "Ada"]


def test_numbers_that_may_count_people_or_photos():
    with pytest.raises(SourceError, match="'s1' and 's2' may be one person or two"):
        people_from_file_names([Path("s1.jpg"), Path("s2.jpg")])
