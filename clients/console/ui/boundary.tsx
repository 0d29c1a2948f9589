import { Component, type ReactNode } from 'react';

interface Props {
  readonly fallback: ReactNode;
  /** When this changes, the children get another try. */
  readonly resetOn: unknown;
  readonly children: ReactNode;
}

/** Keeps a fault in one part from blanking the page. React offers this only to classes. */
export class Boundary extends Component<Props, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override componentDidUpdate({ resetOn }: Props): void {
    if (this.state.hasFailed && resetOn !== this.props.resetOn) this.setState({ hasFailed: false });
  }

  override render(): ReactNode {
    return this.state.hasFailed ? this.props.fallback : this.props.children;
  }
}
