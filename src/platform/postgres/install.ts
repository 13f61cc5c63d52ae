/** Installs a server that the machine lacks, with whichever package manager may be used without asking. */
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FolderInUse, type FolderLock, lockFolder } from '../../io/folder-lock.js';
import { findProgram, isRoot, runProgram } from './programs.js';

/** One piece of software, by its name in each package manager that has it. */
export interface Software {
  title: string;
  conda: string;
  apt?: string;
  dnf?: string;
  brew?: string;
}

interface Installer {
  /** Completes "Installing it ...". */
  how: string;
  run(): Promise<unknown>;
}

/** Root's is outside its home folder, since the server's account has to read it. */
function toolsFolder(): string {
  if (process.env.ERGODIC_TOOLS) return resolve(process.env.ERGODIC_TOOLS);
  if (isRoot()) return '/opt/ergodic';
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ergodic', 'tools');
}

function prefixOf(software: Software): string {
  return join(toolsFolder(), software.conda.replace('=', '-'));
}

/** A conda prefix cannot be renamed into place, so a mark tells a whole one from an interrupted one. */
function markOf(software: Software): string {
  return join(prefixOf(software), '.installed');
}

/** Where an earlier `findOrInstall` put the programs, if it did. */
export function ownFolders(software: Software): string[] {
  return existsSync(markOf(software)) ? [join(prefixOf(software), 'bin')] : [];
}

function condaInstaller(software: Software): Installer | undefined {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  const onPath = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name));
  const conda = [...onPath, MAMBA_EXE, CONDA_EXE].find(Boolean);
  if (!conda) return undefined;
  const prefix = prefixOf(software);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  return {
    how: `from conda-forge into ${prefix}`,
    async run() {
      await rm(prefix, { recursive: true, force: true });
      await runProgram(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, software.conda]);
      await writeFile(markOf(software), '');
      if (isRoot()) await runProgram('chmod', ['-R', 'a+rX', prefix]);
    },
  };
}

function aptInstaller({ apt: name }: Software): Installer | undefined {
  if (!name || !isRoot() || !findProgram('apt-get')) return undefined;
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const apt = (...args: string[]) =>
    runProgram('apt-get', ['-o', 'DPkg::Lock::Timeout=120', ...args], { env });
  return {
    how: 'with apt-get',
    async run() {
      // One unreachable source fails the update, yet the package may well be had from the others.
      await apt('update').catch(() => undefined);
      await apt('install', '--yes', '--no-install-recommends', name);
    },
  };
}

function brewInstaller({ brew: name }: Software): Installer | undefined {
  if (!name || isRoot() || !findProgram('brew')) return undefined;
  return { how: 'with Homebrew', run: () => runProgram('brew', ['install', name]) };
}

function installersFor(software: Software): Installer[] {
  const installers = [condaInstaller(software), aptInstaller(software), brewInstaller(software)];
  return installers.filter((installer) => installer !== undefined);
}

export function canInstall(software: Software): boolean {
  return installersFor(software).length > 0;
}

/** The one command that a person would type. */
export function installCommand(software: Software): string {
  const sudo = isRoot() ? '' : 'sudo ';
  if (software.brew && process.platform === 'darwin') return `brew install ${software.brew}`;
  if (software.apt && findProgram('apt-get')) return `${sudo}apt-get install ${software.apt}`;
  if (software.dnf && findProgram('dnf')) return `${sudo}dnf install ${software.dnf}`;
  return `conda install --channel conda-forge ${software.conda}`;
}

async function waitForTurn(): Promise<FolderLock> {
  await mkdir(toolsFolder(), { recursive: true });
  if (isRoot()) await runProgram('chmod', ['a+x', toolsFolder()]);
  for (;;) {
    try {
      return await lockFolder(toolsFolder());
    } catch (error) {
      if (!(error instanceof FolderInUse)) throw error;
      await sleep(1000);
    }
  }
}

/** Returns what `find` finds, after installing the software if need be; else throws with the command to type. */
export async function findOrInstall<Found>(
  software: Software,
  find: () => Promise<Found | undefined>,
  say: (message: string) => void,
): Promise<Found> {
  let found = await find();
  for (const installer of installersFor(software)) {
    if (found) break;
    let lock;
    try {
      lock = await waitForTurn();
      if (!(await find())) {
        say(`${software.title} was not found. Installing it ${installer.how}.`);
        await installer.run();
      }
    } catch (error) {
      say(`${software.title} could not be installed ${installer.how}: ${(error as Error).message}`);
    } finally {
      await lock?.release();
    }
    found = await find();
  }
  if (found) return found;
  throw new Error(`${software.title} was not found. Install it with: ${installCommand(software)}`);
}
