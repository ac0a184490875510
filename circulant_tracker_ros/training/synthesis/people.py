"""Clothed people who walk, gesture and turn round. Lengths are in metres."""

from __future__ import annotations

from enum import IntEnum

import torch
from torch import Tensor

from . import paints
from .dice import chance, factor, normal, sign, uniform
from .paints import Paint
from .sampling import Atlas
from .solids import Decal, Figures, Part, point, rotation

HEADS = 0.1  # the share whose box holds the head alone
BUSTS = 0.1  # and the upper body alone


class Wear(IntEnum):
    TOP = 0
    SLEEVE = 1
    SHIRT = 2
    LOGO = 3
    BOTTOM = 4
    SHIN = 5
    SHOE = 6
    SKIN = 7
    HAIR = 8
    BAG = 9
    EYE = 10
    LIP = 11


def people(count: int, views: int, photos: Atlas) -> Figures:
    body = _Body(count, views)
    parts = [*body.trunk(), *body.head(), *body.luggage()]
    for side in (-1, 1):
        parts += [*body.leg(side), *body.arm(side)]
    # A face stops being a target when it turns away, so heads turn less.
    turning = torch.where(body.head_only, 0.45, uniform(0.2, 3, count, 1))
    yaw = uniform(-3.14, 3.14, count, 1).where(~body.head_only, normal(0.3, count, 1))
    pitch = normal(0.25, count, 1).abs() + normal(0.08, count, views)
    roll = normal(1, count, views) * (0.03 + 0.2 * body.lively + 0.12 * body.head_only)
    turn = rotation(yaw + turning * normal(1, count, views), pitch, roll)
    margin = 1.04 + 0.25 * ~body.whole + 0.3 * body.head_only
    return Figures(parts, _wardrobe(count, photos), turn, margin)


def _wardrobe(count: int, photos: Atlas) -> list[Paint]:
    def paint(palette: paints.Palette, patterned: float = 0) -> Paint:
        return Paint.random(palette, photos, count, patterned)

    top, bottom, skin = paint(paints.TOPS, 0.25), paint(paints.BOTTOMS, 0.06), paint(paints.SKINS)
    shirt = paint(paints.ANY, 0.25)
    tights = skin.where(chance(0.7, count, 1), paint(paints.SHOES))
    return [
        top,
        top.where(chance(0.88, count, 1), shirt),
        shirt,
        paint(paints.ANY, 1),
        bottom,
        bottom.where(chance(0.82, count, 1), tights),
        paint(paints.SHOES),
        skin,
        paint(paints.HAIRS),
        paint(paints.TOPS, 0.15),
        skin._replace(colour=skin.colour * uniform(0.15, 0.6, count, 1)),
        skin._replace(colour=skin.colour * point(0.65, 0.62, 0.8)),
    ]


class _Body:
    """A build and a cut of clothes for each person, and a pose for each view."""

    def __init__(self, count: int, views: int) -> None:
        self._count, self._views = count, views
        framing = self._trait(0, 1)
        self.head_only, self.whole = framing < HEADS, framing > HEADS + BUSTS
        self.lively = self._has(0.15) * self._trait(0.3, 1)
        self._girth = factor(0.11, count, 1)
        self._baggy = self._trait(0.9, 1.25)
        self._bare_arms = self._has(0.25)
        self._phase = uniform(0, 2 * torch.pi, count, views)
        self._stride = uniform(0.15, 0.5, count, views) * chance(0.75, count, views)
        self._hip = point(0, self._trait(0.86, 0.96), 0)
        lean = 0.03 + self._motion(0.05, 0.35)
        self._spine = point(self._motion(0.02, 0.1), lean.cos(), lean.sin())
        self._neck = self._hip + self._spine * self._trait(0.53, 0.6)[..., None]

    def trunk(self) -> list[Part]:
        width, depth = 0.185 * self._girth, 0.125 * self._girth * self._baggy
        hem, logo = self._trait(-0.08, 0.14), self._trait(-0.2, 0.5)
        opening = Decal(
            Wear.SHIRT,
            (0, self._trait(0.1, 0.45)),
            (self._trait(-2, 0.7), 2),
            (0, 2),
            self._has(0.35),
        )
        side = torch.where(self._has(0.7), 0.0, -2.0)
        badge = Decal(
            Wear.LOGO,
            (0, self._trait(0.2, 0.7)),
            (logo - self._trait(0.1, 0.5), logo + 0.15),
            (side, side + 2),
            self._has(0.22),
        )
        yoke = Decal(Wear.SHIRT, y=(logo, logo + self._trait(0.15, 1.2)), shown=self._has(0.1))
        waist, skirt = self._hip - point(0, hem, 0), self._hip - point(0, self._trait(0.2, 0.5), 0)
        coat, flare = self._has(0.2), (1.15 * width, 1.3 * depth)
        shoulders = self._neck - 0.22 * self._spine, self._neck + 0.03 * self._spine
        chest, belt = self._neck - 0.085 * self._spine, self._hip + 0.2 * self._spine
        upper, lower = ~self.head_only, self.whole
        decals = yoke, opening, badge
        return [
            Part(waist, chest, width, depth, Wear.TOP, 0.15, 0, 0.1, decals, boxed=upper),
            Part(*shoulders, 1.25 * width, 0.9 * depth, Wear.TOP, 1, decals=(yoke,), boxed=upper),
            Part(
                self._hip - point(0, 0.14, 0),
                belt,
                0.9 * width,
                0.8 * depth,
                Wear.BOTTOM,
                boxed=lower,
            ),
            Part(skirt, belt, *flare, Wear.TOP, 0.05, -0.2, shown=coat, boxed=lower),
            Part(
                skirt,
                self._hip,
                *flare,
                Wear.BOTTOM,
                0.05,
                -0.2,
                shown=self._has(0.08),
                boxed=lower,
            ),
        ]

    def head(self) -> list[Part]:
        up = point(self._motion(0.08, 0.1), 1, 0.1 + self._motion(0.13, 0.1))
        chin = self._neck + point(0, 0.025, 0.025)
        width, eyes = self._trait(0.072, 0.088), self._trait(0, 0.14)
        glasses = self._has(0.2)
        face = (
            Decal(Wear.HAIR, y=(-2, self._trait(-0.7, -0.3)), z=(0, 2), shown=self._has(0.15)),
            Decal(
                Wear.EYE, (0.22 - 0.2 * glasses, 0.58 + 0.3 * glasses), (eyes - 0.1, eyes), (0, 2)
            ),
            Decal(Wear.HAIR, (0.15, 0.68), (eyes + 0.1, eyes + self._trait(0.13, 0.2)), (0, 2)),
            Decal(
                Wear.LIP,
                (0, self._trait(0.25, 0.42)),
                (-0.58, -0.46 + self._motion(0.02, 0)),
                (0, 2),
            ),
        )
        back = chin - point(0, 0, self._trait(0.012, 0.04))
        hair = back + self._trait(0.01, 0.09)[..., None] * up, back + 0.255 * up
        mane = back + point(0, -self._trait(0, 0.25), -0.07), back + 0.2 * up
        nose = chin + point(0, 0, 0.092)
        collar = self._neck - point(0, 0.07, 0.03), self._neck + point(0, 0.07, -0.02)
        return [
            Part(chin, chin + 0.235 * up, width, 0.098, Wear.SKIN, 1, 0.05, 0.05, face),
            Part(nose + 0.07 * up, nose + 0.13 * up, 0.017, 0.022, Wear.SKIN, 0.6, -0.3),
            Part(self._neck - 0.03 * up, chin + 0.08 * up, 0.05, 0.05, Wear.SKIN, boxed=0),
            Part(*hair, width * self._trait(1.03, 1.3), 0.108, Wear.HAIR, 1, shown=self._has(0.94)),
            Part(*mane, 0.11, 0.075, Wear.HAIR, 0.6, shown=self._has(0.28), boxed=0),
            Part(*collar, 0.1, 0.11, Wear.SHIRT, 0.8, shown=self._has(0.12), boxed=0),
            Part(*collar, 0.12, 0.13, Wear.TOP, 0.8, shown=self._has(0.3), boxed=0),
        ]

    def luggage(self) -> list[Part]:
        behind = self._neck - point(0, 0.08, 0.17 * self._girth)
        pack = behind - self._spine * self._trait(0.3, 0.48)[..., None], behind
        beside = point(0.26 * self._girth * sign(self._count, 1), self._trait(0.35, 0.95), 0)
        beside = beside + point(0, 0, self._motion(0.06, 0))
        bag = beside, beside + point(0, self._trait(0.18, 0.36), 0)
        length = self._trait(0.1, 0.2)
        return [
            Part(*pack, 0.15, 0.1, Wear.BAG, 0.5, 0, 0.3, shown=self._has(0.18), boxed=self.whole),
            Part(
                *bag, 0.06, length, Wear.BAG, 0.3, 0, 0.6, shown=self._has(0.22), boxed=self.whole
            ),
        ]

    def leg(self, side: int) -> list[Part]:
        swing = side * self._stride * self._phase.sin() + 0.05 + self._motion(0.04, 0.5)
        bend = 1.6 * self._stride * (side * self._phase.cos()).clamp(min=0)
        bend = bend + self._motion(0.08, 0.7).abs()
        spread = side * self._motion(0.04, 0.25).abs()
        hip, half = self._hip + point(side * 0.085 * self._girth, 0, 0), self._hip[..., 1:2] * 0.47
        knee = hip + half * _hanging(swing, spread)
        ankle = knee + half * _hanging(swing - bend, spread - side * 0.03)
        thigh, shin = 0.098 * self._girth, 0.066 * self._girth * self._baggy
        shoe = ankle + point(0, -0.06, 0.05), ankle + point(0, 0.04, 0.04)
        return [
            Part(knee.lerp(hip, -0.1), hip, thigh, thigh, Wear.BOTTOM, 0.1, 0.22, boxed=self.whole),
            Part(ankle, knee, shin, shin, Wear.SHIN, 0.1, 0.15, boxed=self.whole),
            Part(*shoe, 0.052, 0.13, Wear.SHOE, 0.6, boxed=self.whole),
        ]

    def arm(self, side: int) -> list[Part]:
        swing = -side * 0.8 * self._stride * self._phase.sin() + self._motion(0.12, 0.9)
        holding = chance(0.25, self._count, self._views) * uniform(
            0.6, 2.2, self._count, self._views
        )
        spread = side * (0.08 + self._motion(0.06, 0.7).abs())
        shoulder = self._neck + point(side * 0.18 * self._girth, -0.075, 0)
        elbow = shoulder + 0.31 * _hanging(swing, spread)
        forward = _hanging(swing + 0.25 + holding, spread - side * 0.3 * holding)
        wrist = elbow + 0.25 * forward
        upper, lower = 0.058 * self._girth * self._baggy, 0.048 * self._girth * self._baggy
        short = Decal(Wear.SKIN, y=(-2, -0.1), shown=self._bare_arms)
        bare, boxed = Decal(Wear.SKIN, shown=self._bare_arms), self.whole
        return [
            Part(elbow, shoulder, upper, upper, Wear.SLEEVE, 0.2, 0.05, 0, (short,), boxed=boxed),
            Part(
                wrist,
                elbow - 0.03 * forward,
                lower,
                lower,
                Wear.SLEEVE,
                0.2,
                0.15,
                0,
                (bare,),
                boxed=boxed,
            ),
            Part(
                wrist + 0.13 * forward,
                wrist - 0.02 * forward,
                0.028,
                0.042,
                Wear.SKIN,
                0.9,
                boxed=boxed,
            ),
        ]

    def _trait(self, low: float, high: float) -> Tensor:
        return uniform(low, high, self._count, 1)

    def _has(self, share: float) -> Tensor:
        return chance(share, self._count, 1)

    def _motion(self, calm: float, lively: float) -> Tensor:
        return normal(1, self._count, self._views) * (calm + lively * self.lively)


def _hanging(swing: Tensor, spread: Tensor) -> Tensor:
    """The direction of a limb that is swung forward, and spread sideways."""
    return point(spread.sin(), -swing.cos() * spread.cos(), swing.sin() * spread.cos())
