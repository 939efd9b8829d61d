import lpc
from lpc.storage.location import Location


def test_the_whole_job_from_s3_to_s3(cluster, bucket, sample, tiny_image_encoder):
    videos = Location.of(bucket) / "Let's Plays [é]"
    for file in sorted(sample.iterdir())[:6]:
        (videos / file.name).write_bytes(file.read_bytes())
    (videos / "cut.mp4").write_bytes((sample / "walk-08.mp4").read_bytes()[:400_000])

    result = lpc.run(videos, f"{bucket}/out", preset="tiny", image_encoder=tiny_image_encoder)
    (problem,) = result.stages[0].problems
    assert problem.partial and "cut off" in problem.cause and result.exit_status == 3
    written = (Location.of(bucket) / "out").files(recursive=True)
    assert {".srt", ".vtt", ".jsonl", ".html", ".safetensors"} <= {file.suffix for file in written}
    assert not any(b"testing-secret" in file.read_bytes() for file in written)
    assert lpc.ingest(videos, f"{bucket}/out/dataset").skipped == 4
