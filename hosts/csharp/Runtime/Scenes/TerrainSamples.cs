#nullable enable
using System;
using System.Collections.Generic;

namespace Wayworld.Scenes
{
    /// <summary>A terrain as Unity keeps it.</summary>
    public sealed class TerrainSamples
    {
        // A part is at most 8,192 voxels wide, and a terrain may be far wider.
        private const double TileWidth = 100;

        private readonly float[,] _heights;
        private readonly bool[,] _hasSurface;
        private readonly Vector _scale;

        /// <summary>Both arrays are indexed [z, x].</summary>
        /// <param name="heights">From 0 to 1, at the corners of squares.</param>
        /// <param name="hasSurface">False for each square that is a hole.</param>
        /// <param name="scale">The sides of a square, with the height of a sample of 1 as Y.</param>
        public TerrainSamples(float[,] heights, bool[,] hasSurface, Vector scale)
        {
            if (hasSurface.GetLength(0) != heights.GetLength(0) - 1 || hasSurface.GetLength(1) != heights.GetLength(1) - 1)
                throw new WayworldException(Status.Invalid, "a terrain has one row and one column more of heights than of holes");
            if (!(scale.X > 0 && scale.Z > 0))
                throw new WayworldException(Status.Invalid, $"a terrain's squares can't have the size {scale}");
            (_heights, _hasSurface, _scale) = (heights, hasSurface, scale);
        }

        internal IEnumerable<Piece> Tiles()
        {
            var (rows, columns) = (_hasSurface.GetLength(0), _hasSurface.GetLength(1));
            var side = (int)Math.Clamp(TileWidth / Math.Max(_scale.X, _scale.Z), 1, 1024);
            for (var z = 0; z < rows; z += side)
                for (var x = 0; x < columns; x += side)
                    if (Tile(x, z, Math.Min(side, columns - x), Math.Min(side, rows - z)) is Part part)
                        yield return new Piece(part, new Vector(x * _scale.X, 0, z * _scale.Z), new Vector(_scale.X, 1, _scale.Z));
        }

        /// <summary>Null if it is all holes.</summary>
        private Part? Tile(int left, int near, int columns, int rows)
        {
            var width = columns + 1;
            var heights = new float[width * (rows + 1)];
            var holes = new byte[heights.Length];
            var hasGround = false;
            for (var z = 0; z <= rows; z++)
                for (var x = 0; x <= columns; x++)
                {
                    heights[z * width + x] = (float)(_heights[near + z, left + x] * _scale.Y);
                    if (x == columns || z == rows) continue;
                    if (_hasSurface[near + z, left + x]) hasGround = true;
                    else holes[z * width + x] = 1;
                }
            return hasGround ? Part.Heights((uint)width, heights, 1, holes) : null;
        }
    }
}
