"""Writes snapshots in the layouts of several codes, and some faulty ones, into the folder that is given."""
import json
import os
import sys
import zlib

import h5py
import numpy as np

os.chdir(sys.argv[1])
KPC_UNITS = dict(UnitLength_in_cm=3.085678e21, UnitMass_in_g=1.989e43, UnitVelocity_in_cm_per_s=1e5)
SWIFT_UNITS = {'Unit length in cgs (U_L)': [3e24], 'Unit mass in cgs (U_M)': [2e43], 'Unit time in cgs (U_t)': [3e19]}


def snapshot(name, counts, header={}, groups={}, first=1, real='f4', ids='u4', storage={}, **options):
    """The particles are those of sampleParticles."""
    file = h5py.File(name, 'w', **options)
    header = dict(NumPart_ThisFile=counts, NumPart_Total=counts, MassTable=[0.0] * len(counts)) | header
    for group, attributes in (groups | dict(Header=header)).items():
        file.create_group(group).attrs.update(attributes)
    for kind, count in enumerate(counts):
        if count == 0:
            continue
        n = np.arange(first, first + count)
        first += count
        group = file.create_group(f'PartType{kind}')
        group.create_dataset('Coordinates', data=np.c_[n, -n / 2, n / 4].astype(real), **storage)
        group.create_dataset('Velocities', data=np.c_[-n, 2 * n, 0 * n + 0.5].astype(real), **storage)
        group.create_dataset('ParticleIDs', data=n.astype(ids), **storage)
        if header['MassTable'][kind] == 0:
            group.create_dataset('Masses', data=(n / 8).astype(real), **storage)
    return file


def without(name, dataset):
    file = snapshot(name, [0, 3])
    del file['PartType1'][dataset]
    return file['PartType1']


files = [
    snapshot('gadget2', [2, 3, 0, 0, 1, 0], real='>f8', ids='>i8', userblock_size=512, header=dict(
        Time=np.array(0.25, '>f8'), Redshift=3, BoxSize=50, Omega0=0.3, OmegaLambda=0.7, HubbleParam=0.7)),
    snapshot('gadget4', [0, 3], real='f2', libver='latest',
             header=dict(MassTable=[0, 0.5], Time=1.0, Redshift=0.0, BoxSize=50.0),
             groups=dict(Config=dict(PERIODIC=''), Parameters=KPC_UNITS | dict(
                 ComovingIntegrationOn=1, Omega0=0.3, OmegaLambda=0.7, OmegaBaryon=0.04, HubbleParam=0.7, Hubble=0.1,
                 GravityConstantInternal=0, SofteningClassOfPartType1=0, SofteningComovingClass0=0.5,
                 SofteningMaxPhysClass0=0.25))),
    snapshot('galaxy', [0, 2, 1], header=dict(Time=1.0, Redshift=0.0, BoxSize=1000.0), groups=dict(
        Parameters=dict(ComovingIntegrationOn=False, Omega0=0.3, GravityConstantInternal=1.0))),
    snapshot('gizmo', [3], header=dict(
        Time=0.5, Redshift=1.0, BoxSize=9.0, ComovingIntegrationOn=1, Omega_Matter=0.3, Omega_Lambda=0.7,
        HubbleParam=0.7, UnitLength_In_CGS=4e21, UnitMass_In_CGS=3e43, UnitVelocity_In_CGS=1e5,
        Gravitational_Constant_In_Code_Inits=43007.1)),
    snapshot('chunked', [0, 70000], storage=dict(compression='gzip', compression_opts=1, shuffle=True, fletcher32=True)),
    snapshot('crumbs', [0, 1500], groups=dict(Parameters={f'p{n}': n for n in range(1000)})),
    snapshot('lzf', [0, 300], storage=dict(compression='lzf')),
    snapshot('oblong', [0, 3], header=dict(BoxSize=[1.0, 1.0, 2.0]),
             groups=dict(Units=SWIFT_UNITS, Parameters={'InitialConditions:periodic': '1'})),
    snapshot('miscounted', [0, 3], header=dict(NumPart_ThisFile=[0, 2**40])),
]
for part in range(2):
    files.append(snapshot(f'snap.{part}.hdf5', [0, 2], first=1 + 2 * part, header=dict(
        NumPart_Total=[0, 4], NumFilesPerSnapshot=2)))

swift = snapshot('swift', [0, 2, 0, 0, 0, 0, 1], ids='u8', header={
    'Code': np.bytes_('SWIFT'), 'Time': [0.006], 'Redshift': [1.0], 'Scale-factor': [0.5], 'BoxSize': [25.0] * 3,
}, groups={
    'Units': SWIFT_UNITS,
    'Parameters': {'InitialConditions:periodic': np.bytes_('1')},
    'PhysicalConstants/CGS': dict(newton_G=[6e-8]),
    'Cosmology': {'Cosmological run': [1], 'Omega_cdm': [0.25], 'Omega_b': [0.05], 'Omega_lambda': [0.7], 'h': [0.68]},
})
swift['PartType1/Softenings'], swift['PartType6/Softenings'] = [0.5, 0.5], [0.5]
arepo = snapshot('arepo', [0, 1], groups=dict(Config=dict(VORONOI='')))
arepo['PartType1/Softenings'] = [2.8]

without('still', 'Velocities')
without('massless', 'Masses')
without('flat', 'Coordinates')['Coordinates'] = np.zeros((3, 2))
without('nan', 'Masses')['Masses'] = [1, np.nan, 1]

# These three lead to a sound file beside them.
target = os.path.abspath('galaxy')
without('linked', 'Masses')['Masses'] = h5py.ExternalLink(target, '/PartType1/Masses')
without('external', 'Masses').create_dataset('Masses', (3,), 'u1', external=[(target, 0, 3)])
layout = h5py.VirtualLayout((3,), 'f4')
layout[:2] = h5py.VirtualSource(target, 'PartType1/Masses', (2,))
without('virtual', 'Masses').create_virtual_dataset('Masses', layout)
without('device', 'Masses').create_dataset('Masses', (3,), 'u1', external=[('/dev/urandom', 0, 3)])

# A chunk of 256 KiB that inflates to 256 MiB.
bomb = without('bomb', 'Masses').create_dataset('Masses', (3,), 'f4', chunks=(2**16,), maxshape=(None,), compression='gzip')
packer = zlib.compressobj()
mebibyte = bytes(2**20)
start = packer.compress(mebibyte) + packer.flush(zlib.Z_FULL_FLUSH)
more = packer.compress(mebibyte) + packer.flush(zlib.Z_FULL_FLUSH)
adler = (2**28 % 65521 << 16 | 1).to_bytes(4, 'big')
bomb.id.write_direct_chunk((0,), start + 255 * more + packer.flush()[:-4] + adler)

large = snapshot('large', [0, 3], header=dict(NumPart_Total=[0, 6], NumFilesPerSnapshot=2))
del large['PartType1/Velocities']
large.create_dataset('PartType1/Velocities', (3, 3), 'f4', chunks=(2**22, 3), maxshape=(None, 3), compression='gzip')

crumbs = files[5]['PartType1']
velocities = crumbs['Velocities'][:]
del crumbs['Velocities']
crumbs.create_dataset('Velocities', data=velocities, chunks=(1, 1))

chunk = files[4]['PartType1/Velocities'].id.get_chunk_info(0).byte_offset
print(json.dumps(dict(velocityChunk=chunk)))
