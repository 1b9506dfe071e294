"""A .glb and an .fbx of one name never take each other's files."""

import pytest

import objects
import shapes
from growth_addon import api

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")

ENDINGS = [(".glb", ".fbx"), (".fbx", ".glb")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def target_of(kind, pole):
    plant = api.grow(pole, frame_end=5, detail=0.3)
    return api.scatter(plant, objects.add(shapes.sheet(2)), count=3) if kind == "field" else plant


@pytest.mark.parametrize("kind", ["plant", "field"])
@pytest.mark.parametrize(("own", "other"), ENDINGS)
def test_exporting_over_one_model_keeps_the_files_of_the_other(pole, tmp_path, kind, own, other):
    target = target_of(kind, pole)
    api.export(tmp_path / f"a{other}", target, engine="unreal")
    api.export(tmp_path / f"a{own}", pole, max_keys=2)
    before = contents(tmp_path)
    with pytest.raises(api.GrowthError, match=f'which "a{other}" needs'):
        api.export(tmp_path / f"a{own}", target, engine="unreal", overwrite=True)
    assert contents(tmp_path) == before
    # The morph targets need nothing beside them, and so are in nobody's way.
    api.export(tmp_path / f"a{other}", target, engine="unreal", overwrite=True)


@pytest.mark.parametrize(("own", "other"), ENDINGS)
def test_a_rig_of_the_same_name_is_in_nobodys_way(pole, tmp_path, own, other):
    plant = target_of("plant", pole)
    api.export(tmp_path / f"a{other}", plant, engine="unreal")
    api.export(tmp_path / f"a{other}", plant, rig=True, max_bones=2, overwrite=True)
    api.export(tmp_path / f"a{own}", plant, engine="unreal", overwrite=True)


def test_a_field_keeps_the_texture_of_a_model_named_as_its_plant_is(pole, tmp_path):
    field = target_of("field", pole)
    api.export(tmp_path / "a.plant1.fbx", pole, engine="unreal")
    with pytest.raises(api.GrowthError, match=r'which "a\.plant1\.fbx" needs'):
        api.export(tmp_path / "a.glb", field, engine="unreal", overwrite=True)
