#!/usr/bin/env python3
"""Opens reports in headless Chromium, with no network, and uses them as a reader would. Holds their JSON to its schema.

With --screenshots FOLDER, it also saves each page in light and dark, wide and narrow.
"""

import argparse
import html
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, Literal

import jsonschema
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright
from tool import ROOT, call

WIDE, NARROW = (1280, 800), (390, 844)
MARKUP = "<img src=x onerror=alert(1)>"
CLOSING = "</script><b id=injected>&amp;"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SCHEMA = ROOT / "compiler/report/report.schema.json"

# How many colours a canvas shows, and a number that changes with its picture.
LOOK = """canvas => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    done([new Set(pixels).size, pixels.reduce((hash, pixel) => (Math.imul(hash, 31) + pixel) | 0)]);
})))"""


def require(holds: object, what: str) -> None:
    if not holds:
        raise AssertionError(what)


def picture(canvas: Locator) -> int:
    colours, fingerprint = canvas.evaluate(LOOK)
    require(colours > 2, "a canvas is blank")
    return int(fingerprint)


@contextmanager
def opened(
    browser: Browser, path: Path, size: tuple[int, int] = WIDE, scheme: Literal["light", "dark"] = "light"
) -> Iterator[Page]:
    """The page, once drawn. It may ask for nothing, and say nothing to the console."""
    faults: list[str] = []
    viewport: Any = {"width": size[0], "height": size[1]}
    with browser.new_context(offline=True, viewport=viewport, color_scheme=scheme) as context:
        page = context.new_page()
        page.on("console", lambda message: faults.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: faults.append(f"error: {error}"))
        page.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
        page.on("request", lambda it: None if it.url == path.as_uri() else faults.append(f"request: {it.url}"))
        page.goto(path.as_uri())
        try:
            page.wait_for_selector("body[data-ready]")
            yield page
        finally:
            require(not faults, f"{path.name}: {faults}")


def write(folder: Path, name: str, *arguments: object) -> Path:
    """Makes a page, beside its JSON."""
    page = folder / f"{name}.html"
    call(*arguments, "--report", page, "--report", page.with_suffix(".json"))
    if name != "diff":
        jsonschema.validate(facts(page), json.loads(SCHEMA.read_text()))
    return page


def facts(page: Path) -> Any:
    return json.loads(page.with_suffix(".json").read_text())


def reports(folder: Path) -> dict[str, Path]:
    block, maps = ROOT / "models/transformer_block/model.mlir", ROOT / "defect-maps"
    small, sharded = ROOT / "models/k_means/model.mlir", ROOT / "models/fsdp_step/model.mlir"
    names, gemv = folder / f"{MARKUP}.mlir", folder / "product.mlir"
    source = f'loc("{CLOSING}/{MARKUP}.py":7:1)'
    names.write_text(
        f'module @"{CLOSING}" {{ func.func @main(%x: tensor<8x8xf32> loc("{MARKUP}")) -> tensor<8x8xf32> {{\n'
        f"%0 = stablehlo.tanh %x : tensor<8x8xf32> {source}\nreturn %0 : tensor<8x8xf32> }} }}"
    )
    matrix, vector = "tensor<9376x6096xf16>", "tensor<6096xf16>"
    gemv.write_text(
        f"func.func @main(%a: {matrix}, %x: {vector}) -> tensor<9376xf16> {{\n"
        f"%0 = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : ({matrix}, {vector}) -> tensor<9376xf16>\n"
        "return %0 : tensor<9376xf16> }"
    )
    skewed = folder / "skewed.csv"
    rows = [[1 << (28 if (rank, to) == (2, 11) else 22) for to in range(16)] for rank in range(16)]
    skewed.write_text("\n".join(",".join(map(str, row)) for row in rows))
    whole = ["--region", "762x1172", "--defects", maps / "wse3-uniform.csv", "--no-check"]
    commands: dict[str, list[object]] = {
        "run": ["run", block, "--region", "16x16", "--defects", maps / "sample.json", "--trials", 0],
        "stages": ["run", ROOT / "models/llama_block/model.mlir", "--regions", 3, "--stream", 6],
        "tried": ["run", small, "--region", "2x2"],
        "wafer": ["compile", gemv, *whole, "-o", folder / "whole.wafer"],
        "names": ["run", names, "--region", "2x2"],
        "small": ["compile", small, "--region", "5x3", "-o", folder / "small.wafer"],
        "diff": ["diff", folder / "names.json", folder / "run.json"],
        "rails": ["cluster", "collective", "all-to-all", "--topology", "dgx-h100:2", "--traffic", skewed],
        "ties": ["cluster", "collective", "all-to-all", "--topology", "dgx-h100:2", "--bytes", "64M", "--rail-only"],
        "torus": ["cluster", "collective", "all-gather", "--topology", "torus:4x4", "--bytes", "16M"],
        "cuda": ["compile", sharded, "--target", "cuda", "--topology", "dgx-a100:1", "-o", folder / "project"],
        "kernels": ["compile", block, "--target", "cuda", "-o", folder / "project"],
    }
    return {name: write(folder, name, *arguments) for name, arguments in commands.items()}


def first_screen(page: Page, known: Any) -> None:
    bound, share = known["lower_bound"], 100 * known["share_of_peak"]
    for text in [f"{known['cycles']:,}", f"{share:.{1 if share >= 1 else 3}f}%", f"{bound['cycles']:,}", "loses most"]:
        expect(page.locator("#headlines")).to_contain_text(text)
    expect(page.locator("#headlines")).to_contain_text(known["peak"]["of"])
    expect(page.locator("#changes li")).to_have_count(3)
    for card, advice in zip(page.locator("#changes li").all(), known["advice"], strict=True):
        expect(card).to_be_in_viewport(ratio=1)
        expect(card.locator("code")).to_contain_text(f".mlir:{advice['line']}")
        expect(card.locator(".saving")).to_contain_text("Tried" if "options" in advice else "Estimate")
        expect(card.locator(".options")).to_have_text([shlex.join(advice["options"])] if "options" in advice else [])


def marks(page: Page) -> None:
    """Every headline, saving and column of figures says where it comes from. Regions and colours are names.

    The rows of the gap's table differ in that, so each has a mark of its own.
    """
    bare = page.locator("#headlines dt, p.saving, th.n").filter(has_not=page.locator(".mark")).all_inner_texts()
    require(set(bare) <= {"Region", "Colour", "Cycles", "Share"}, f"no mark on {bare}")
    expect(page.locator("#gap tbody tr").filter(has_not=page.locator(".mark"))).to_have_count(0)


def table(page: Page, known: Any) -> None:
    ops = [op for op in known["ops"] if any(op[key] for key in op if key.endswith("_cycles"))]
    stalls, rows = page.locator("#ops tbody tr:visible td:nth-child(7)"), page.locator("#ops tbody tr:visible")
    page.locator("#ops").get_by_role("button", name="Show more").click()
    for descends in [True, False]:
        page.locator("#ops").get_by_role("button", name="Stalls").click()
        expect(stalls).to_have_text([f"{it:,}" for it in sorted((op["stall_cycles"] for op in ops), reverse=descends)])
    page.locator("#ops").get_by_role("searchbox").fill("dot_general")
    expect(rows).to_have_count(sum("dot_general" in op["op"] for op in ops))


def wafer_map(page: Page, position: str) -> None:
    figure = page.locator("#map")
    canvas, seen = figure.locator("canvas"), []
    for name in ["Arithmetic", "Link load", "Stalls", "Regions", "Wafer"]:
        figure.get_by_role("button", name=name).click()
        seen.append(picture(canvas))
    figure.get_by_role("button", name="SRAM").click()
    expect(figure.locator(".stage + .legend")).to_contain_text("bytes in use")
    figure.get_by_role("combobox").select_option(index=1)
    seen.append(picture(canvas))
    figure.get_by_role("textbox").fill(position)
    figure.get_by_role("textbox").press("Enter")
    for text in [f"at ({position.replace(',', ', ')})", "Memory:", "colour ", "halt"]:
        expect(figure.locator(".inspector")).to_contain_text(text)
    seen.append(picture(canvas))
    require(len(set(seen)) >= len(seen) - 1, "the map's views are alike")

    # At the greatest zoom one PE fills the view, and a drag brings its neighbour under the pointer.
    canvas.focus()
    canvas.hover()
    before = figure.locator(".inspector h3").inner_text()
    for _ in range(8):
        page.mouse.wheel(0, -200)
    require(picture(canvas) not in seen, "the wheel does not zoom")
    canvas.hover(position={"x": 250, "y": 200})
    expect(figure.locator(".tip")).to_contain_text(before)
    canvas.drag_to(canvas, source_position={"x": 400, "y": 500}, target_position={"x": 400, "y": 50})
    canvas.click()
    expect(figure.locator(".inspector h3")).not_to_have_text(before)


def timeline(page: Page) -> None:
    canvas = page.locator("#timeline canvas")
    canvas.hover(position={"x": 700, "y": 40})
    expect(page.locator("#timeline .tip")).to_contain_text("last to leave: PE")
    whole = picture(canvas)
    page.locator("#timeline").get_by_title("Zoom in").click()
    require(picture(canvas) != whole, "the timeline does not zoom")


def linked_views(page: Page) -> None:
    """A row, a change and a slice each mark their op in all three views, and Escape clears that."""
    canvases = [page.locator(f"#{name} canvas") for name in ["map", "timeline"]]
    plain, rows = [picture(it) for it in canvases], page.locator("#ops tr.selected")
    row, card = page.locator("#ops tbody tr").first, page.locator("#changes li").first
    for source, position in [(row.get_by_role("button"), None), (card.get_by_role("button"), None), (canvases[1], 700)]:
        source.click(position={"x": position, "y": 40} if position else None)
        expect(rows).to_have_count(1)
        expect(rows).to_be_visible()
        place = rows.locator("td").first.inner_text()
        expect(page.locator("#timeline .tip") if position else source).to_contain_text(place)
        expect(page.locator("#selection")).to_contain_text(place)
        require(all(picture(it) != old for it, old in zip(canvases, plain, strict=True)), "a view is not marked")
        page.locator("#selection").get_by_role("button", name="Table").click()
        expect(rows).to_be_focused()
        expect(rows).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(page.locator(".selected, #selection:visible")).to_have_count(0)
        require([picture(it) for it in canvases] == plain, "a mark is left")
    page.locator("#headlines div", has_text="Lower bound").get_by_role("link").click()
    expect(page.locator("#gap")).to_be_focused()
    expect(page.locator("figure .keys")).to_have_count(2)


def stages(page: Page, known: Any) -> None:
    slowest, figure = f"region {known['bottleneck_region']}", page.locator("#map")
    link = page.locator("#headlines div", has_text="Slowest stage").get_by_role("link")
    expect(link).to_have_text(slowest)
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.locator("#selection")).to_contain_text(slowest)
    expect(page.locator("#traffic tr.selected td").first).to_have_text(str(known["bottleneck_region"]))
    page.locator("#selection").get_by_role("button", name="Clear").click()
    expect(figure.get_by_role("combobox")).to_contain_text("multicast")

    # "Go to" takes each form of a place that the page prints, and the inspector leaves the map where it is.
    canvas, title, where = figure.locator("canvas"), figure.locator(".inspector h3"), figure.get_by_role("textbox")
    where.focus()
    box = canvas.bounding_box()
    x, y = known["regions"][1]["at"]
    name = f"PE 0,0 of region 1, at ({x}, {y})"
    for text in ["PE 0,0 of region 1", f"({x}, {y})", f"{x},{y}", name]:
        where.fill(text)
        where.press("Enter")
        expect(title).to_have_text(name)
        require(canvas.bounding_box() == box, "the inspector has moved the map")
        figure.locator(".inspector").get_by_role("button", name="Clear").dispatch_event("click")
        expect(title).to_have_count(0)
    wires = []
    for row in range(known["regions"][1]["size"][1]):
        where.fill(f"({x - 1}, {y + row})")
        where.press("Enter")
        expect(title).to_contain_text(f"({x - 1}, {y + row})")
        wires += figure.locator(".inspector p").all_inner_texts()
    require(any("Wire from region 0 to region 1" in text for text in wires), f"no wire says where it goes: {wires}")


def memory_map(page: Page, known: Any) -> None:
    """Each argument is named, on the PEs that hold it and on those that only keep its room."""
    where, (width, height) = page.locator("#map").get_by_role("textbox"), known["regions"][0]["size"]
    for place in ["PE 0,0", f"PE {width - 1},{height - 1}"]:
        where.fill(place)
        where.press("Enter")
        expect(page.locator(".inspector h3")).to_contain_text(place)
        for argument in ["arg0", "arg1"]:
            expect(page.locator(".inspector pre").first).to_contain_text(f"argument {argument} ")


def names_stay_text(page: Page) -> None:
    page.locator("#map canvas").click()
    page.locator("#timeline canvas").click(position={"x": 700, "y": 40})
    expect(page.locator(".inspector")).to_contain_text(f"argument {MARKUP} (arg0)")
    for place in ["#ops", "#changes", ".inspector", "#timeline .tip", "#selection"]:
        expect(page.locator(place)).to_contain_text(f"{MARKUP}.py:7 ({MARKUP}.mlir:2)")
    expect(page.locator("h1")).to_contain_text(CLOSING)
    expect(page.locator("img, #injected")).to_have_count(0)


def in_a_notebook(page: Page, path: Path) -> None:
    """There it lies in a frame that may run scripts, and nothing else."""
    source = html.escape(path.read_text())
    page.set_content(f'<iframe sandbox="allow-scripts" width="1000" height="700" srcdoc="{source}"></iframe>')
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Wafer").click()
    frame.locator("#map canvas").click()
    expect(frame.locator(".inspector")).to_contain_text("Memory:")


def check(browser: Browser, pages: dict[str, Path], screenshots: Path | None) -> None:
    with opened(browser, pages["run"]) as page:
        first_screen(page, facts(pages["run"]))
        linked_views(page)
        table(page, facts(pages["run"]))
        wafer_map(page, "{},{}".format(*(at + 2 for at in facts(pages["run"])["regions"][0]["at"])))
        timeline(page)
    with opened(browser, pages["run"], NARROW) as page:
        for cell in page.locator("#ops tbody tr").first.locator("td").all()[:3]:
            box = cell.bounding_box()
            require(box and box["x"] + box["width"] <= NARROW[0], "a narrow window hides an op's line or its cycles")
    with opened(browser, pages["tried"]) as page:
        require("options" in facts(pages["tried"])["advice"][0], "no option has won")
        first_screen(page, facts(pages["tried"]))
    with opened(browser, pages["run"]) as page:
        memory_map(page, facts(pages["run"]))
    with opened(browser, pages["stages"]) as page:
        stages(page, facts(pages["stages"]))
    with opened(browser, pages["ties"]) as page:
        loads = [link["load"] for link in facts(pages["ties"])["links"]]
        expect(page.locator("header")).to_contain_text("--rail-only")
        expect(page.locator("#headlines")).to_contain_text(f"{loads.count(max(loads))} links that tie")
    with opened(browser, pages["wafer"]) as page:
        first_screen(page, facts(pages["wafer"]))
        wafer_map(page, "400,600")
    require(pages["wafer"].stat().st_size < 1e6, "the page of a whole wafer has over a megabyte")
    with opened(browser, pages["names"]) as page:
        names_stay_text(page)
        in_a_notebook(page, pages["names"])
    with opened(browser, pages["rails"]) as page:
        own, nccl = page.locator("#topology canvas").all()
        require(picture(own) != picture(nccl), "the two plans look alike")
        expect(page.locator("#links tbody tr")).to_have_count(len(facts(pages["rails"])["links"]))

    with opened(browser, pages["kernels"]) as page:
        expect(page.locator("#headlines")).to_contain_text("Roofline")
        expect(page.locator("#kernels tbody tr")).to_have_count(len(facts(pages["kernels"])["steps"]))

    schemes: list[Literal["light", "dark"]] = ["light", "dark"]
    views = list(product([WIDE, NARROW], schemes))
    for (name, path), (size, scheme) in product(pages.items(), views if screenshots else views[::3]):
        with opened(browser, path, size, scheme) as page:
            require(
                page.evaluate("document.documentElement.scrollWidth") <= size[0], f"{name} is wider than its window"
            )
            for canvas in page.locator("canvas").all():
                picture(canvas)
            if name != "diff":
                marks(page)
            if screenshots:
                page.screenshot(path=screenshots / f"{name}-{size[0]}-{scheme}.png", full_page=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER")
    screenshots = parser.parse_args().screenshots
    chromium = shutil.which("chromium") or sys.exit("error: there is no chromium on PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        pages = reports(Path(folder))
        # Chromium will not start as root with its sandbox on.
        browser = playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0, args=QUIET)
        check(browser, pages, screenshots)
    print(f"ok     {len(pages)} reports in Chromium")


if __name__ == "__main__":
    main()
