// The 2D channel of Schäfer and Turek: 2.2 by 0.41, with a cylinder of diameter 0.1 at (0.2, 0.2).
// cylinder.msh was made from this file by Gmsh 4.8:
//
//   gmsh -2 cylinder.geo

length = 2.2;
height = 0.41;
centre = 0.2;
radius = 0.05;

// Sizes of cells.
atCylinder = 0.0015;
inWake = 0.01;
farAway = 0.021;

Point(1) = {0, 0, 0};
Point(2) = {length, 0, 0};
Point(3) = {length, height, 0};
Point(4) = {0, height, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 4};
Line(4) = {4, 1};

// Four arcs, so that there are nodes at the front and the back, where the pressure is probed.
Point(5) = {centre, centre, 0};
Point(6) = {centre + radius, centre, 0};
Point(7) = {centre, centre + radius, 0};
Point(8) = {centre - radius, centre, 0};
Point(9) = {centre, centre - radius, 0};
Circle(5) = {6, 5, 7};
Circle(6) = {7, 5, 8};
Circle(7) = {8, 5, 9};
Circle(8) = {9, 5, 6};

Curve Loop(1) = {1:4};
Curve Loop(2) = {5:8};
Plane Surface(1) = {1, 2};

Physical Curve("inlet") = {4};
Physical Curve("outlet") = {2};
Physical Curve("walls") = {1, 3};
Physical Curve("cylinder") = {5:8};
Physical Surface("fluid") = {1};

// Cells grow with the distance from the cylinder, but stay small across the channel up to the end of the near wake.
Field[1] = MathEval;
Field[1].F = Sprintf("%g + 0.07 * (Sqrt((x - %g)^2 + (y - %g)^2) - %g)", atCylinder, centre, centre, radius);
Field[2] = Box;
Field[2].XMin = 0;
Field[2].XMax = 0.9;
Field[2].YMin = 0;
Field[2].YMax = height;
Field[2].VIn = inWake;
Field[2].VOut = farAway;
Field[2].Thickness = 1;
Field[3] = Min;
Field[3].FieldsList = {1, 2};
Background Field = 3;

Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
