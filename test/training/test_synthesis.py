import cv2
import numpy as np
import pytest

from circulant_tracker_ros.media.synthetic import texture

torch = pytest.importorskip("torch", reason="training needs torch")

from circulant_tracker_ros.training.synthesis import camera, paints  # noqa: E402
from circulant_tracker_ros.training.synthesis.material import Sources, read_material  # noqa: E402
from circulant_tracker_ros.training.synthesis.rendering import render  # noqa: E402
from circulant_tracker_ros.training.synthesis.sampling import Atlas, places  # noqa: E402
from circulant_tracker_ros.training.synthesis.solids import Figures, Part, point  # noqa: E402

BALL = Part(point(0, -1, 0), point(0, 1, 0), 1, 1, paint=0, roundness=1)


def drawn(*parts):
    """Seen from the front. Paint 0 is blue and paint 1 is red."""
    photos = Atlas(torch.full((1, 3, 8, 8), 128))
    plain = paints.Paint.random(paints.ANY, photos, 1)
    coats = [plain._replace(colour=0.7 * torch.eye(3)[None, channel]) for channel in (0, 2)]
    sprites = render(Figures(list(parts), coats, torch.eye(3)[None, None]), photos, (96, 96))
    return sprites.take(torch.tensor([0]), torch.tensor([0]))


@pytest.mark.parametrize(
    ("part", "filled"), [(BALL, np.pi / 4), (BALL._replace(roundness=0, squareness=1), 1)]
)
def test_a_ball_and_a_cube_fill_their_share_of_the_box_that_they_are_pasted_in(part, filled):
    opacity = drawn(part).layer(torch.tensor([[0.25, -0.5, 0.5, 0.25]]), (128, 128))[0, 3]
    assert cv2.boundingRect((opacity > 0.5).byte().numpy()) == (48, 16, 64, 32)
    assert opacity.sum() / (64 * 32) == pytest.approx(filled, abs=0.03)


@pytest.mark.parametrize(("z", "channel"), [(3, 2), (-3, 0)])
def test_the_nearer_part_hides_the_farther(z, channel):
    red = BALL._replace(bottom=point(0, -1, z), top=point(0, 1, z), paint=1)
    assert drawn(BALL, red).pixels[0, :3, 48, 48].argmax() == channel


def test_an_atlas_gives_each_picture_back_and_mirrors_it_past_its_edge():
    pictures = torch.arange(32).expand(5, 3, 32, 32) + 40 * torch.arange(5).view(5, 1, 1, 1)
    atlas, index, (x, y) = Atlas(pictures), torch.tensor([4, 1]), places((32, 32))
    for shift, truth in (0, pictures[index]), (2, pictures[index].flip(3)):
        seen = 255 * atlas.read(index[:, None, None], x + shift, y)
        assert (seen - truth).abs().max() < 0.6


def test_blur_is_opencvs():
    image = texture(40, 32)[..., 0].astype(np.float32)
    ours = camera.blurred(torch.from_numpy(image)[None, None], torch.tensor([[2.0, 0.8]]))
    truth = cv2.GaussianBlur(image, (0, 0), 2, sigmaY=0.8)
    assert ours[0, 0, 8:-8, 8:-8].numpy() == pytest.approx(truth[8:-8, 8:-8], abs=0.1)


def test_cutouts_are_trimmed_and_opaque_pictures_are_none(photos, tmp_path):
    picture = np.zeros((200, 200, 4), np.uint8)
    picture[20:80, 100:190] = 10, 20, 30, 255
    cv2.imwrite(str(tmp_path / "block.png"), picture)
    cv2.imwrite(str(tmp_path / "opaque.png"), picture[..., :3])
    block, _square = read_material(Sources((photos,), (tmp_path,))).cutouts
    assert block.flatten(1).unique(dim=1).T.tolist() == [[10, 20, 30, 255]]
