import corewalk
from corewalk.views.sliders import weights_to_show


def test_a_first_name_shows_the_weights_of_the_moves_that_lead_to_it():
    (story,) = corewalk.loads("[Ada]1 left. [She]1 took [her]1 coat.")
    model = corewalk.load_model(graph="names-first")
    resolution = model.resolve(story)
    names, _ = weights_to_show(model, resolution, 0, (), "")
    acting = abs(resolution.pairs.rows()[resolution.pairs.targets == 0]).sum(axis=0)
    assert all(acting[resolution.pairs.names.index(name)] for name in names[1:])
