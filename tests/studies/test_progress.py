from gbviz.studies.progress import finish, part


def halves(result):
    yield 0.5
    yield 1.0
    return result


def test_parts_share_the_progress_and_pass_on_their_results():
    def study():
        first = yield from part(halves("a"), 0, 0.5)
        return first + (yield from part(halves("b"), 0.5, 1))

    shares = []
    assert finish(study(), shares.append) == "ab"
    assert shares == [0.25, 0.5, 0.75, 1.0]
