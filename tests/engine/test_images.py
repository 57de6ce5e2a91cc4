import io
import os
import struct
import tarfile
import zipfile
from pathlib import PurePosixPath

import numpy as np
import pytest
from PIL import ExifTags, Image

from engine.data.images import decoding, files, reading
from engine.data.images.drawn import drawn_faces
from engine.data.images.sources import Progress, load_images
from engine.errors import InputError


def load(source, size=32):
    return list(load_images(str(source), size))[-1]


def noise(seed, shape=(12, 16)):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def decode(raw, size=128):
    return decoding.decode(files.File(PurePosixPath("x"), len(raw), lambda: raw), size)[0]


def encoded(image, format, **options):
    image.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


@pytest.fixture
def pets(tmp_path):
    for i, name in enumerate(
        ["cat/a.png", "cat/b.JPG", "cat/old/c.pgm", "dog/a.png", "dog/b.jpeg"]
    ):
        save(tmp_path / "pets" / name, noise(i))
    return tmp_path / "pets"


def pack(folder, name):
    archive = folder.parent / name
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
            for path in sorted(folder.rglob("*"), reverse=True):
                out.write(path, path.relative_to(folder.parent))
    else:
        with tarfile.open(archive, "w:gz") as out:
            out.add(folder, ".")
    return archive


def test_each_subfolder_is_a_class(pets):
    found = load(pets)
    assert found.labels == {"class": ["cat", "cat", "cat", "dog", "dog"]}
    assert found.notes == ()
    np.testing.assert_array_equal(found.pixels[[0, 2, 3]], [noise(0), noise(2), noise(3)])


@pytest.mark.parametrize("name", ["pets.zip", "pets.tgz"])
def test_an_archive_reads_as_its_folder_does_and_writes_nothing(pets, name):
    archive = pack(pets, name)
    before = set(pets.parent.rglob("*"))
    found = load(archive)
    np.testing.assert_array_equal(found.pixels, load(pets).pixels)
    assert found.labels == load(pets).labels
    assert set(pets.parent.rglob("*")) == before


def test_train_and_test_folders_are_not_classes(tmp_path):
    for i, name in enumerate(["train/cat", "train/dog", "test/cat", "test/dog"]):
        save(tmp_path / "set" / name / "a.png", noise(i))
    assert load(tmp_path).labels["class"] == ["cat", "dog", "cat", "dog"]
    assert load(tmp_path).notes[0].startswith("Pooled, and divided anew: ")


def test_a_class_may_be_a_link_and_a_loop_of_links_ends(pets, tmp_path):
    save(tmp_path / "elsewhere/a.png", noise(9))
    (pets / "hen").symlink_to(tmp_path / "elsewhere")
    (pets / "cat/back").symlink_to(pets)
    assert load(pets).labels["class"] == ["cat"] * 3 + ["dog"] * 2 + ["hen"]


def test_whatever_is_left_out_or_altered_is_named(pets):
    save(pets / "dog/wide.png", noise(7, (20, 60)))
    save(pets / "loose.png", noise(8))
    save(pets / "dog/copy.png", noise(3))
    for name in ("dog/notes.txt", "dog/glitch.bad", ".DS_Store", "cat/._a.png"):
        (pets / name).write_text("no picture")
    found = load(pets)
    assert found.pixels.shape == (6, 12, 16)
    assert found.notes == (
        "Scaled and cropped to match the usual 16x12: dog/wide.png (60x20).",
        "Left out, as copies of other pictures: dog/copy.png.",
        "Left out, as not pictures: dog/notes.txt.",
        "Left out, as having no class: loose.png.",
    )


def test_unreadable_pictures_are_all_named(pets):
    (pets / "cat/empty.png").touch()
    (pets / "cat/cut.png").write_bytes((pets / "cat/a.png").read_bytes()[:90])
    (pets / "dog/short.pgm").write_bytes(b"P5 4 4 255 abc")
    (pets / "dog/words.pgm").write_bytes(b"P2 2 1 255 7 seven")
    (pets / "dog/gone.jpg").symlink_to("nowhere")
    os.mkfifo(pets / "dog/pipe.png")
    with pytest.raises(InputError, match=r"add \.bad") as refusal:
        load(pets)
    for name in ("empty.png", "cut.png", "short.pgm", "words.pgm", "gone.jpg", "pipe.png"):
        assert name in str(refusal.value)


@pytest.mark.parametrize("name", ["pets.zip", "pets.tgz"])
def test_a_damaged_archive_is_refused(pets, name):
    archive = pack(pets, name)
    whole = archive.read_bytes()
    for end in range(1, len(whole) - 200, 150):
        archive.write_bytes(whole[:end])
        with pytest.raises(InputError, match=name):
            load(archive)


def test_a_tar_with_a_damaged_header_does_not_lose_pictures_quietly(pets):
    with tarfile.open(archive := pets.parent / "pets.tar", "w") as out:
        out.add(pets, "pets")
    archive.write_bytes(archive.read_bytes().replace(b"dog/b.jpeg", b"dog/?.jpeg"))
    with pytest.raises(InputError, match=r"pets\.tar"):
        load(archive)


@pytest.mark.parametrize("side", [9_000, 12_000, 100_000])
def test_a_huge_picture_is_refused_by_its_header(pets, side):
    (pets / "cat/huge.pgm").write_bytes(b"P5 %d %d 255 " % (side, side))
    with pytest.raises(InputError, match=r"cat/huge\.pgm is over the limit"):
        load(pets)


def test_a_huge_archive_is_refused_by_its_header(tmp_path):
    member = tarfile.TarInfo("cat/huge.png")
    member.size = 4 << 30
    (tmp_path / "huge.tar").write_bytes(member.tobuf())
    with pytest.raises(InputError, match=r"unpacks to over .* cat/huge\.png"):
        load(tmp_path / "huge.tar")


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [(files, "MAX_FILES", "over 3 files"), (reading, "MAX_INPUTS", "smaller --size")],
)
def test_too_many_pictures_are_refused(pets, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match=message):
        load(pets)


def test_what_is_no_album_says_what_one_is(pets):
    (pets.parent / "empty").mkdir()
    for source, message in [
        (pets / "dog", "no classes"),
        (pets.parent / "empty", "no pictures"),
        (pets / "dog/a.png", "not a folder"),
        ("cmu-face", "Did you mean 'cmu-faces'"),
    ]:
        with pytest.raises(InputError, match=message):
            load(source)


def test_a_folder_is_read_again_only_once_it_has_changed(pets):
    assert load(pets) is load(pets)
    save(pets / "cat/old/c.pgm", noise(11))
    os.utime(pets / "cat/old/c.pgm", (1, 1))
    np.testing.assert_array_equal(load(pets).pixels[2], noise(11))


def test_a_long_read_reports_its_progress(pets, monkeypatch):
    monkeypatch.setattr(reading, "_BYTES_TO_REPORT", 1)
    shares = [news.share for news in load_images(str(pets)) if isinstance(news, Progress)]
    assert shares == [0, 0.2, 0.4, 0.6, 0.8]


@pytest.mark.parametrize("white", [1, 119, 255, 1000, 65535])
def test_pgm_agrees_with_pillow(white):
    values = np.random.default_rng(white).integers(0, white + 1, (5, 7))
    values[0, :2] = np.minimum([ord("\n"), ord("#")], white)  # pixels that look like more header
    header = b" # made here\r\n7 5\n%d\n" % white
    binary = b"P5" + header + values.astype(">u2" if white > 255 else "u1").tobytes()
    plain = b"P2" + header + " ".join(map(str, values.flat)).encode() + b" # the end\n"
    expected = np.asarray(Image.open(io.BytesIO(binary))) / (257 if white > 255 else 1)
    for raw in (binary, plain):
        np.testing.assert_allclose(decode(raw), expected, atol=0.51)


def as_unsigned(path):
    """Pillow writes 32-bit integers as signed, so its SampleFormat tag is changed by hand."""
    signed, unsigned = (struct.pack("<HHIH", 339, 3, 1, kind) for kind in (2, 1))
    assert path.read_bytes().count(signed) == 1
    path.write_bytes(path.read_bytes().replace(signed, unsigned))


DEEP = {
    "16 bits.png": lambda p: (p * 257).astype(np.uint16),
    "16 bits.tif": lambda p: (p * 257).astype(np.uint16),
    "16 bits, big-endian.tif": lambda p: (p * 257).astype(">u2"),
    "12 bits in 16.tif": lambda p: (p * 16).astype(np.uint16),
    "8 bits in 16.tif": lambda p: p.astype(np.uint16),
    "8 bits in 32.tif": lambda p: p.astype(np.int32),
    "16 bits in 32.tif": lambda p: (p * 257).astype(np.int32),
    "31 bits.tif": lambda p: (p * 0x808080).astype(np.int32),
    "unsigned.tif": lambda p: (p * 0x1010101).astype(np.uint32).view(np.int32),
    "negative.tif": lambda p: (p * 12 - 1000).astype(np.int32),
    "floats to 1.tif": lambda p: (p / 255).astype(np.float32),
    "floats to 255.tif": lambda p: p.astype(np.float32),
    "floats about 0.tif": lambda p: (p / 40 - 3).astype(np.float32),
    "small floats.tif": lambda p: (p * 1e-9).astype(np.float32),
    "floats with gaps.tif": lambda p: np.where(p, p / 255, np.nan).astype(np.float32),
    "inverted.tif": lambda p: (p * 257).astype(np.uint16),
}


@pytest.mark.parametrize("name", DEEP)
def test_deep_pictures_look_like_their_eight_bit_copies_and_dark_ones_stay_dark(tmp_path, name):
    pictures = np.array([noise(0), noise(1) // 8], np.int64)
    pictures[0, 0, :2] = 0, 255
    for folder, picture in zip(["bright", "dark"], pictures, strict=True):
        if name == "inverted.tif":
            save(tmp_path / folder / name, DEEP[name](255 - picture), tiffinfo={262: 0})
        else:
            save(tmp_path / folder / name, DEEP[name](picture))
        if name == "unsigned.tif":
            as_unsigned(tmp_path / folder / name)
    found = load(tmp_path)
    np.testing.assert_allclose(found.pixels, pictures, atol=1)
    assert "In 2 pictures of more than 8 bits" in found.notes[0]


def test_pictures_of_every_depth_can_share_a_folder(tmp_path):
    names = ["16 bits.tif", "31 bits.tif", "8 bits in 32.tif", "floats to 1.tif"]
    names += ["floats to 255.tif"]
    for i, name in enumerate(names):
        save(tmp_path / str(i) / name, DEEP[name](noise(i).astype(np.int64)))
    save(tmp_path / "5/plain.png", noise(5))
    np.testing.assert_allclose(load(tmp_path).pixels, [noise(i) for i in range(6)], atol=1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
        ("a.png", {}),
        ("a.webp", {"lossless": True}),
    ],
)
def test_a_picture_stored_on_its_side_is_read_upright(tmp_path, name, options, orientation):
    upright, exif = noise(0), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    flipped = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    stored = flipped[(orientation - 1) % 4]
    save(tmp_path / "a" / name, stored.T if orientation > 4 else stored, exif=exif, **options)
    save(tmp_path / "b/plain.png", noise(1))
    found = load(tmp_path)
    np.testing.assert_array_equal(found.pixels[0], upright)
    assert not found.notes


def test_pictures_are_read_as_a_viewer_shows_them():
    assert (decode(encoded(Image.new("RGBA", (4, 4)), "PNG")) == 255).all()
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was on its side
    dark_left = Image.fromarray(np.repeat([[0] * 400 + [255] * 400], 400, 0).astype(np.uint8))
    upright = decode(encoded(dark_left, "JPEG", exif=exif), 32)
    assert upright.shape == (32, 16)
    assert upright[:15].max() < 10 < 245 < upright[17:].min()


@pytest.mark.parametrize(("size", "shade"), [(16, 40), (32, 40), (64, 20), (128, 10)])
def test_the_cmu_set_gives_each_picture_once_at_the_size_asked_for(tmp_path, size, shade):
    for person in ("ann", "bob"):
        for suffix, shrunk in (("", 1), ("_2", 2), ("_4", 4)):
            pixels = np.full((120 // shrunk, 128 // shrunk), 10 * shrunk, np.uint8)
            save(tmp_path / f"faces/{person}/{person}_up_sad_open{suffix}.pgm", pixels)
    found = load(tmp_path, size)
    assert found.pixels.shape == (2, size * 15 // 16, size)
    assert (found.pixels == shade).all()
    assert found.notes == ()
    assert (found.kind(None), found.labels["person"]) == ("pose", ["ann", "bob"])


def test_cmu_pictures_sorted_into_folders_keep_both_kinds_of_label(tmp_path):
    save(tmp_path / "mine/ann_up_sad_open_4.pgm", noise(0))
    save(tmp_path / "yours/bob_left_sad_open_4.pgm", noise(1))
    found = load(tmp_path)
    assert (found.kind(None), found.labels["pose"]) == ("class", ["up", "left"])


def test_the_real_faces(real_data):
    found = load(real_data / "faces/faces_4.tar.gz")
    assert found.pixels.shape == (624, 30, 32)
    assert [len(set(labels)) for labels in found.labels.values()] == [4, 20, 4, 2]
    with tarfile.open(real_data / "faces/faces_4.tar.gz") as tar:
        for name, pixels in list(zip(found.names, found.pixels, strict=True))[::10]:
            np.testing.assert_array_equal(pixels, Image.open(tar.extractfile(name)))
    for name in ("an2i_left_angry_open.pgm", "an2i_left_angry_open_2.pgm"):
        shrunk = decode((real_data / "faces" / name).read_bytes(), 32)
        assert np.corrcoef(shrunk.flat, found.pixels[0].flat)[0, 1] > 0.95


def test_drawn_faces_differ_and_say_that_they_are_drawn():
    found = load("drawn-faces")
    assert len({pixels.tobytes() for pixels in found.pixels}) == 640
    assert "drawn" in found.notes[0]
    assert "cmu-faces" in found.notes[0]
    shaded = np.array(found.labels["eyes"]) == "sunglasses"
    assert found.pixels[shaded, 10:15].mean() < found.pixels[~shaded, 10:15].mean() - 5
    assert drawn_faces(64).pixels.shape == (640, 60, 64)
