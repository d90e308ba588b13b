from examples.face_direction import main


def test_directions_are_told_for_unseen_people(faces, capsys):
    main(faces / "cmu")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    accuracy = {row[0]: float(row[1]) for row in rows}
    assert accuracy["WeightedTwoDLDA"] > 70  # guessing gives 25
