from swarm.runtime.sources import list_files


def test_system_and_lock_files_in_a_folder_are_no_sources(tmp_path):
    strays = [
        *("Thumbs.db", "Desktop.ini", "~$report.docx", "~WRL0001.tmp", "report.docx:Zone.Identifier", "Q3.lnk"),
        *(".DS_Store", "._report.docx", "Icon\r", ".~lock.report.docx#", "notes.txt~"),
        *("__MACOSX/report.docx", "$RECYCLE.BIN/old.docx"),
    ]
    for name in [*strays, "report.docx", "thumbs up.txt", "~draft.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("4")
    assert [file.name for file in list_files(tmp_path, tmp_path / "home")] == [
        "report.docx",
        "thumbs up.txt",
        "~draft.md",
    ]
    assert [file.name for file in list_files(tmp_path / "Thumbs.db", tmp_path / "home")] == ["Thumbs.db"]
